"""SD2C for Python programs, in scikit-learn's manner."""

import warnings
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.exceptions import NotFittedError

from sd2c_core import pipeline
from sd2c_core.base.arrays import Array
from sd2c_core.base.caching import ArrayCache
from sd2c_core.base.errors import SD2CError
from sd2c_core.base.settings import Settings
from sd2c_core.features.features import Features
from sd2c_core.models.files import load_model, save_model
from sd2c_core.models.model import Model
from sd2c_core.models.run import Run
from sd2c_core.reading.corpus import Corpus
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.sorting.labelling import Labelling

_ARGUMENTS = ("method", "encoder", "other", "language", "device", "random_state")


class _NotFitted(SD2CError, NotFittedError):
    pass


class SD2C(ClusterMixin, TransformerMixin, BaseEstimator):
    """Sorts texts into the clusters that `seeds` names, as in {"sport": ["team", "match"]}.

    `settings` takes the advanced settings by name. A mistake raises `SD2CError`; a doubt, such as
    a seed that does not occur, is a `UserWarning`.
    """

    def __init__(
        self,
        seeds: Mapping[str, Iterable[str]],
        *,
        method: str = "guided",
        encoder: str | None = None,
        other: int | str = "auto",
        language: str | None = None,
        device: str = "auto",
        random_state: int | None = 0,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.seeds = seeds
        self.method = method
        self.encoder = encoder
        self.other = other
        self.language = language
        self.device = device
        self.random_state = random_state
        self.settings = settings

    def fit(self, X: Iterable[str | None], y: object = None) -> Self:
        """Learn from the texts, and set `labels_`. `y` is ignored."""
        given = {name: value for name in _ARGUMENTS if (value := getattr(self, name)) is not None}
        settings, seeds = (
            Settings().changed({**given, **(self.settings or {})}),
            Seeds.of(self.seeds),
        )
        features = pipeline.prepare(_corpus(X), settings.text)
        run = pipeline.sort(features, seeds, settings, cache=ArrayCache.of_user())
        _warn(run.notes)
        self._model, self.labels_ = run.model, run.row_clusters
        self._training: tuple[Run, Features] | None = run, features
        return self

    def predict(self, X: Iterable[str | None]) -> Array:
        """Each text's cluster by name: "Other..." for the rest, and "" for an empty text."""
        return pipeline.apply_model(self._fitted().without_mentions(), _corpus(X))[0].row_clusters

    def transform(self, X: Iterable[str | None]) -> Array:
        """Each text's embedding; zeros for an empty text."""
        result, embeddings = pipeline.apply_model(self._fitted().without_mentions(), _corpus(X))
        return result.by_row(embeddings, 0)

    def mentions(self, X: Iterable[str | None]) -> pd.DataFrame:
        """A row for each text and a column for each cluster: 1 where it is mentioned, or 0."""
        result = pipeline.apply_model(self._with_mentions(), _corpus(X))[0]
        return _frame(result, result.assignment.mentions.astype(int), X)

    def chances(self, X: Iterable[str | None]) -> pd.DataFrame:
        """The same, with the chance of a mention, from 0 to 1."""
        model = self._with_mentions()
        model.required_head()
        result = pipeline.apply_model(model, _corpus(X))[0]
        return _frame(result, np.asarray(result.assignment.chances, float), X)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to a folder that `load` and `sd2c label` read."""
        save_model(self._with_mentions(), Path(path))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        model = load_model(Path(path))
        settings = model.settings.non_defaults()
        arguments = {name: settings.pop(name) for name in _ARGUMENTS if name in settings}
        seeds = {cluster.name: list(cluster.words) for cluster in model.seeds.clusters}
        loaded = cls(seeds, **arguments, settings=settings or None)
        loaded._model, loaded._training = model, None
        _warn(model.doubts)
        return loaded

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise _NotFitted("This SD2C has not been fitted. Call fit first, or use SD2C.load.")
        return self._model

    def _with_mentions(self) -> Model:
        """They are learned when first needed."""
        if self._fitted().head is None and self._training is not None:
            run, features = self._training
            run = pipeline.add_mentions(run, features, cache=ArrayCache.of_user())
            self._model, self._training = run.model, (run, features)
        return self._model


def _warn(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, UserWarning, stacklevel=3)


def _frame(result: Labelling, values: Array, texts: object) -> pd.DataFrame:
    index = texts.index if isinstance(texts, pd.Series | pd.DataFrame) else None
    return pd.DataFrame(result.by_row(values, 0), index, result.seeds.names)


def _corpus(texts: Any) -> Corpus:
    if getattr(texts, "ndim", 1) == 2 and texts.shape[1] == 1:
        texts = np.asarray(texts, object)[:, 0]
    if (
        isinstance(texts, str | bytes)
        or not isinstance(texts, Iterable)
        or getattr(texts, "ndim", 1) != 1
    ):
        raise SD2CError("Give the texts as a list, or as one column of a table.")
    return Corpus.of_texts(texts)
