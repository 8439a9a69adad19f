"""Models and a project that format 1 stored, with the answers that it gave.

The texts are model-written and messy on purpose: markup, replies, codes, other scripts, and every
length at which a rule turns.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sd2c_core import pipeline
from sd2c_core.reading.corpus import Corpus
from sd2c_core.reporting.table import our_columns
from sd2c_core.workspace.projects import unpack_model

FOLDER = Path(__file__).with_name("format-1") / "messy"


@pytest.mark.parametrize("name", ["guided", "guided-word2vec", "doc-c", "km-lsa", "guided-tiny"])
def test_a_model_keeps_its_answers(name):
    model = unpack_model((FOLDER / f"{name}.zip").read_bytes(), name)
    texts = pd.read_parquet(FOLDER / "texts.parquet")["text"]
    result, embeddings = pipeline.apply_model(model, Corpus.of_texts(texts))
    found = our_columns(result, True, embeddings[:, :6].astype(np.float32))
    pd.testing.assert_frame_equal(found, pd.read_parquet(FOLDER / f"{name}.parquet"), atol=2e-3)
