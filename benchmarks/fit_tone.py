"""Fit the weights that tell praise, complaints and neutral passages apart, and measure them.

The sentiment model's signals are first reduced to 13 without any coder's label: its verdict and the
size of that, the main axes of its hidden states, and three scores that are learned from the
model-written passages of `tone_examples.txt`. Those supply the plain facts and the calls for change
that the sets have few of. Only the 42 weights over these 13 are fitted to the coders' mentions, so
that they stay general. Both steps are linear, and are shipped as one matrix.

A set has a tone for each theme in `theme_sentiment`, or for each whole text in `sentiment`.
Every figure comes from weights that were fitted without the document that is scored.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import harness
import numpy as np
import pandas as pd
from harness import Figures
from labelled import load_collection, load_seeds
from scipy.linalg import block_diag
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_predict

from sd2c_core import pipeline
from sd2c_core.base.array_cache import ArrayCache, make_cache_key
from sd2c_core.base.progress import ignore_progress
from sd2c_core.base.settings import Settings
from sd2c_core.features.sentiment import (
    TONE_CLASSES,
    TONE_MODEL,
    WEIGHTS_FILE,
    compute_tone_signals,
)
from sd2c_core.findings.tone import MentionPassages
from sd2c_core.pipeline import ClusteringTask

POSITIVE, NEGATIVE, NEUTRAL = map(TONE_CLASSES.index, ("positive", "negative", "neutral"))
CLASS_BY_SIGN = {1: POSITIVE, -1: NEGATIVE, 0: NEUTRAL}
MAX_MENTIONS = 2100
N_FOLDS = 4
WRITTEN, WRITTEN_WEIGHT = "written examples", 4
LOG_ODDS_SCALE, STATE_SCALE, INVERSE_PENALTY = 3, 8, 0.5
N_AXES = 8
CLASS_BALANCE = 0.7
"""At 1 every class weighs the same in all. At 0 the rare neutral one is hardly ever given."""
MIN_CLEAR_LOG_ODDS = 2.2
"""For comparison, the sentiment model alone calls a tone neutral unless it is nine-tenths sure."""


@dataclass(frozen=True)
class Examples:
    """Examples are passages with their true tones. Each array has a value or a row for each."""

    signals: np.ndarray
    classes: np.ndarray
    sets: np.ndarray
    folds: np.ndarray
    """All passages of one document are in one fold."""


def read_true_tones(row: pd.Series) -> dict[str, int]:
    """Return the class of each of a row's themes. One that is coded "conflict" has none."""
    themes = row["label"].split(";") if row["label"] else []
    if "theme_sentiment" in row:
        tones = zip(themes, row["theme_sentiment"].split(";"), strict=bool(themes))
        return {theme: TONE_CLASSES.index(tone) for theme, tone in tones if tone in TONE_CLASSES}
    if pd.isna(row["sentiment"]):
        return {}
    return dict.fromkeys(themes, CLASS_BY_SIGN[np.sign(row["sentiment"])])


def list_coded_passages(data: Path, name: str) -> pd.DataFrame:
    """Return the key passage, class and document of a random part of a set's coded mentions."""
    table, features = load_collection(data, name)
    run = pipeline.train(ClusteringTask(features, load_seeds(data, name), Settings()))
    classes = np.full(run.assignment.mentions.shape, -1)
    for document, (_, row) in zip(run.document_of_row, table.iterrows(), strict=True):
        for theme, tone in read_true_tones(row).items() if document >= 0 else ():
            classes[document, run.seeds.names.index(theme)] = tone
    passages = MentionPassages.from_clustering(features.documents, run, classes >= 0)
    texts = [passages.texts[index] for index in passages.passage_of_mention]
    columns = {"text": texts, "class": classes[classes >= 0], "document": passages.documents}
    # The documents are in a random order.
    return pd.DataFrame({**columns, "set": name})[:MAX_MENTIONS]


def list_written_passages() -> pd.DataFrame:
    """Return the passages of `tone_examples.txt`, each as a document of its own."""
    rows, tone = [], ""
    for line in Path(__file__).with_name("tone_examples.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            tone = line.strip("[]")
        elif line and not line.startswith("#"):
            rows.append((line, TONE_CLASSES.index(tone), len(rows), WRITTEN))
    return pd.DataFrame(rows, columns=["text", "class", "document", "set"])


def build_examples(frames: Sequence[pd.DataFrame], cache: ArrayCache) -> Examples:
    """Have the sentiment model read each frame's passages, unless the cache has its signals."""
    signals = []
    for frame in frames:
        texts, text_of_row = np.unique(frame["text"].to_numpy(object), return_inverse=True)
        key = make_cache_key("tone-signals", TONE_MODEL, texts.tolist())
        if (arrays := cache.load(key)) is None:
            arrays = {"signals": compute_tone_signals(texts.tolist(), "auto", ignore_progress)}
            cache.save(key, arrays)
        signals.append(arrays["signals"][text_of_row])
    table = pd.concat(frames)
    return Examples(
        signals=np.vstack(signals),
        classes=table["class"].to_numpy(),
        sets=table["set"].to_numpy(str),
        folds=table["document"].to_numpy() % N_FOLDS,
    )


def fit_weights(examples: Examples, is_used: np.ndarray) -> np.ndarray:
    """Return the (signals + 1, classes) weights that the used examples give, intercepts last."""
    signals, classes = examples.signals[is_used], examples.classes[is_used]
    is_written, states = examples.sets[is_used] == WRITTEN, signals[:, 2:] / STATE_SCALE
    axes = PCA(N_AXES, random_state=0).fit(states).components_
    scorer = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
    scorer.fit(states[is_written], classes[is_written])
    reduction = block_diag(np.eye(2) / LOG_ODDS_SCALE, np.r_[axes, scorer.coef_].T / STATE_SCALE)
    reduced = signals @ reduction
    # The scorer is too sure of the passages that it learned from, so theirs are cross-fitted.
    cross_fitted = cross_val_predict(
        scorer, states[is_written], classes[is_written], cv=N_FOLDS, method="decision_function"
    )
    reduced[is_written, -len(TONE_CLASSES) :] = cross_fitted - scorer.intercept_

    importance = np.where(is_written, WRITTEN_WEIGHT, 1.0)
    rarity = importance.sum() / len(TONE_CLASSES) / np.bincount(classes, importance)
    importance *= rarity[classes] ** CLASS_BALANCE
    model = LogisticRegression(max_iter=1000).fit(reduced, classes, sample_weight=importance)
    return np.vstack([reduction @ model.coef_.T, model.intercept_])


def score_held_out(examples: Examples, groups: np.ndarray) -> np.ndarray:
    """Return the (examples, classes) scores, each group's from weights fitted on the others."""
    scores = np.zeros((len(groups), len(TONE_CLASSES)))
    for group in np.unique(groups):
        weights = fit_weights(examples, groups != group)
        scores[groups == group] = examples.signals[groups == group] @ weights[:-1] + weights[-1]
    return scores


def score_model_alone(examples: Examples) -> np.ndarray:
    """Return (examples, classes) scores that stand for the sentiment model's own verdicts."""
    scores = np.full((len(examples.classes), len(TONE_CLASSES)), MIN_CLEAR_LOG_ODDS)
    scores[:, POSITIVE], scores[:, NEGATIVE] = examples.signals[:, 0], -examples.signals[:, 0]
    return scores


def measure(classes: np.ndarray, scores: np.ndarray) -> Figures:
    """Score the tones in three ways, and then on the mentions that are positive or negative."""
    given = scores.argmax(axis=1)
    leaning = np.where(scores[:, POSITIVE] > scores[:, NEGATIVE], POSITIVE, NEGATIVE)

    def balance_accuracy(tones: np.ndarray) -> float:
        return 100 * float(
            np.mean([(tones[classes == c] == c).mean() for c in (POSITIVE, NEGATIVE)])
        )

    return {
        "Macro-F1 of the three tones": 100 * f1_score(classes, given, average="macro"),
        "Positive against negative": balance_accuracy(leaning),
        "The same, with neutral as a miss": balance_accuracy(given),
        "Neutral ones called negative": 100 * (given[classes == NEUTRAL] == NEGATIVE).mean(),
        "Right, of those called negative": 100 * (classes[given == NEGATIVE] == NEGATIVE).mean(),
    }


def main() -> None:
    """Print a table for each set, and with --write overwrite the package's weights."""
    parser = harness.make_parser(__doc__, ("laptops", "nhs2", "hotels"))
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    frames = [list_coded_passages(arguments.data, name) for name in arguments.sets]
    examples = build_examples(
        [*frames, list_written_passages()], harness.open_vector_cache(arguments)
    )
    # No fit can do without the written passages, so those are left out one fold at a time.
    set_or_fold = np.where(examples.sets == WRITTEN, examples.folds.astype(str), examples.sets)
    scores_by_method = {
        "The sentiment model alone": score_model_alone(examples),
        "Fitted on other documents": score_held_out(examples, examples.folds),
        "Fitted on other sets": score_held_out(examples, set_or_fold),
    }
    for name in [*arguments.sets, WRITTEN]:
        is_in_set = examples.sets == name
        figures = {
            method: measure(examples.classes[is_in_set], scores[is_in_set])
            for method, scores in scores_by_method.items()
        }
        harness.print_table(f"Tone of {is_in_set.sum():,} in {name}, %", pd.DataFrame(figures))
    if arguments.write:
        weights = fit_weights(examples, np.ones(len(examples.classes), bool))
        content = dict(zip(TONE_CLASSES, weights.T.round(5).tolist(), strict=True))
        path = harness.CHECKOUT / "sd2c_core/features" / WEIGHTS_FILE
        path.write_text(json.dumps(content) + "\n", "utf-8")


if __name__ == "__main__":
    main()
