"""This package has STM, the seeded topic model that is the SD2C paper's strongest baseline.

It follows Li, Xing, Sun and Ma, "Effective Document Labeling with Very Few Seed Words: A Topic
Model Approach" (CIKM 2016). A document has one *category*, which is a cluster. Each of its tokens
comes from that category's own words, or from one of the *general topics* that all categories share.

`priors` turns the seeds (the user's keywords for a cluster) into priors, `sampler` is the Gibbs
sampler, and `training` runs it. The result is a `TopicModel` (`topic_model`). Only the sampler
imports numba, so a saved model is applied without it.
"""

from sd2c_core.stm.topic_model import TopicModel
from sd2c_core.stm.training import train_stm

__all__ = ["TopicModel", "train_stm"]
