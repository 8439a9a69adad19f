"""A run with the user's answers laid over it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from sd2c_core.base.caching import ArrayCache
from sd2c_core.features.features import Features
from sd2c_core.features.reader import Reader
from sd2c_core.mentions.lessons import Material
from sd2c_core.mentions.teaching import Teacher
from sd2c_core.models.model import Model
from sd2c_core.models.run import Run
from sd2c_core.seeds.answers import Answers
from sd2c_core.text.documents import Documents


def teacher_of(run: Run, features_of: Callable[[], Features], cache: ArrayCache) -> Teacher:
    model = run.model

    def material() -> Material:
        """The runs of one collection and encoder share it."""
        features, same = features_of(), model.required_head().passage_mean.tobytes()
        read = partial(material_of, model, features.documents, cache, len(features))
        return features.remembered("material", same, read)

    return Teacher(run, run.settings, model.head, material, model.teaching)


def taught(run: Run, teacher: Teacher, answers: Answers) -> Run:
    if not answers and run.model.teaching is None:
        return run
    assignment, teaching = teacher.teach(answers)
    return replace(run, assignment=assignment, model=replace(run.model, teaching=teaching))


def material_of(model: Model, documents: Documents, cache: ArrayCache, sample: int) -> Material:
    """In the blocks that training read, so that a slow encoder's vectors are found again."""
    reader = Reader(model.reading_encoder, cache)
    vectors = reader.documents(documents.part(slice(len(documents))))
    blocks = [slice(sample), *documents.blocks_by_length(sample)]
    parts = [model.centred(documents.part(b), reader, vectors[b]).vectors for b in blocks]
    sizes = np.concatenate([np.diff(part.passages.starts) for part in parts])
    return Material(
        np.cumsum(sizes) - sizes,
        np.concatenate([part.of_passages for part in parts]),
        np.concatenate([part.of_documents for part in parts]),
        model.tf_idf(documents.tokens),
    )
