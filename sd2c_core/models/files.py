"""Save and load a model, as a folder or as a zip of that folder.

The folder holds `model.json` and one `.npy` file for each array. The arrays' prefixes are part of
the stored format: "support" is the rejection gate, "shares" the head's base rates, "divider" the
subcluster classifier, and "lesson3" the correction that labels taught the cluster at position 3.

*Seeds* are the user's clusters with their keywords. The *head* predicts which clusters a text
*mentions* (speaks about), and *teaching* is what the user's yes/no labels changed in that.
"""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from sd2c_core.assignment import Assigner, Locks, RejectionGate, Rules, SubclusterClassifier
from sd2c_core.base.arrays import Array
from sd2c_core.base.atomic import write_atomically
from sd2c_core.base.errors import SD2CError, explain_errors
from sd2c_core.base.settings import Settings
from sd2c_core.features import (
    Encoder,
    LsaEncoder,
    MeanVectorEncoder,
    SentenceEncoder,
    Vocabulary,
    WordTableEncoder,
)
from sd2c_core.labels import ModelLabels
from sd2c_core.mentions import (
    BaseRates,
    Coefficients,
    FittedCorrection,
    MentionHead,
    Prototypes,
    Teaching,
)
from sd2c_core.models.archives import pack_folder, unpack_folder
from sd2c_core.models.model import Model
from sd2c_core.models.records import (
    collect_arrays,
    read_arrays,
    read_record,
    write_arrays,
    write_record,
)
from sd2c_core.network.problem import Scales
from sd2c_core.network.scorer import Scorer
from sd2c_core.reading import is_litter, refuse_sd2c_folder, refuse_sd2c_zip, unwrap_folder
from sd2c_core.seeds import Seeds, SeedWeights
from sd2c_core.stm import TopicModel

MANIFEST = "model.json"
MODEL_FILE = r"(?:model\.json|[a-z][a-z0-9_.]{0,60}\.npy)"
"""This matches the name of any file in a model's folder."""


@dataclass(frozen=True)
class Manifest:
    """A Manifest is the content of `model.json`: all of a model that is not an array."""

    seeds: Seeds
    settings: Settings
    rules: Rules
    scales: Scales
    seed_bonus: float
    gated: bool
    euclidean: bool
    unseeded_numbers: list[int]
    text_columns: tuple[str, ...]
    layers: int
    """The number of the network's layers."""
    arrays: list[str]
    """The names of the array files, by which a missing or a foreign file is noticed."""
    encoder: dict[str, Any]
    """The encoder's "kind", and its own settings."""
    terms: list[str]
    """The vocabulary."""
    mention_weights: Coefficients | None
    stemmer: str
    """PyStemmer's version."""
    lesson_thresholds: dict[int, float] = field(default_factory=dict)
    """The threshold of each cluster that has training labels, by its position."""
    readers: tuple[str, ...] = ()
    """The names of the language models whose labels it keeps."""
    topic_words: list[str] = field(default_factory=list)
    """The vocabulary of the method "stm", and empty for the others."""


def check_model_folder(folder: Path) -> None:
    """Refuse a folder that holds anything but a model, since saving replaces the whole folder."""
    if not folder.exists():
        return
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else {folder.name}
    if (folder / MANIFEST).is_file():
        arrays = read_record(folder / MANIFEST, "model", dict).get("arrays", [])
        names -= {MANIFEST, *(f"{name}.npy" for name in arrays)}
    if foreign := sorted(name for name in names if not is_litter(name)):
        raise SD2CError(
            f'"{folder}" holds other files than a model, such as "{foreign[0]}". '
            "Choose a new or empty folder."
        )


def save_model(model: Model, folder: Path) -> None:
    """Write the model as this folder, in one step that replaces any earlier model there."""
    check_model_folder(folder)
    encoder, encoder_arrays = model.encoder.serialise() if model.encoder else ({"kind": "none"}, {})
    arrays = {f"encoder.{name}": array for name, array in encoder_arrays.items()}
    arrays |= _collect_model_arrays(model)
    corrections = model.teaching.corrections if model.teaching else {}
    manifest = Manifest(
        seeds=model.seeds,
        settings=model.settings,
        rules=model.assigner.rules,
        scales=model.scorer.scales,
        seed_bonus=model.assigner.seed_bonus,
        gated=model.assigner.gated,
        euclidean=model.scorer.euclidean,
        unseeded_numbers=model.unseeded_numbers,
        text_columns=model.text_columns,
        layers=len(model.scorer.layers),
        arrays=sorted(arrays),
        encoder=encoder,
        terms=model.vocabulary.terms.to_pylist(),
        mention_weights=model.head.coefficients if model.head else None,
        stemmer=model.stemmer,
        lesson_thresholds={
            position: float(correction.threshold) for position, correction in corrections.items()
        },
        readers=model.model_labels.readers if model.model_labels else (),
        topic_words=model.topics.words if model.topics else [],
    )
    with write_atomically(folder.resolve()) as draft:
        write_arrays(draft, arrays)
        write_record(draft / MANIFEST, "model", manifest)


def load_model(path: Path) -> Model:
    """Load a model from a folder, or from the zip that the app gives."""
    if path.is_file() and path.suffix.lower() == ".zip":
        with explain_errors(f'Could not read "{path}"', OSError):
            return unpack_model(path.read_bytes(), path.name)
    if path.is_dir():
        refuse_sd2c_folder(path, expected="model")
        path = unwrap_folder(path)
    if not (path / MANIFEST).is_file():
        raise SD2CError(f'There is no model at "{path}". Save one with: sd2c fit ... --model DIR')
    manifest = read_record(path / MANIFEST, "model", Manifest)
    with explain_errors(f'The model at "{path}" is damaged'):
        for name in manifest.arrays:
            (path / f"{name}.npy").stat()  # An optional array that is lost must not go unnoticed.
        terms = pa.array(manifest.terms, pa.large_string())
        vocabulary = Vocabulary(terms, **read_arrays(path, "vocabulary"))
        lock_arrays = read_arrays(path, "locks")
        lsa = classifier = topics = None
        if lsa_arrays := read_arrays(path, "lsa"):
            lsa = LsaEncoder(vocabulary, settings=manifest.settings.text, **lsa_arrays)
        if manifest.seeds.children:
            classifier = SubclusterClassifier(**read_arrays(path, "divider"))
        if manifest.settings.method == "stm":
            topics = TopicModel(manifest.topic_words, **read_arrays(path, "topics"))
        return Model(
            seeds=manifest.seeds,
            settings=manifest.settings,
            unseeded_numbers=manifest.unseeded_numbers,
            vocabulary=vocabulary,
            encoder=_load_encoder(path, manifest, vocabulary),
            scorer=_load_scorer(path, manifest),
            assigner=_load_assigner(path, manifest),
            text_columns=manifest.text_columns,
            head=_load_head(path, manifest),
            lsa=lsa,
            stemmer=manifest.stemmer,
            teaching=_load_teaching(path, manifest),
            subcluster_classifier=classifier,
            locks=Locks(**lock_arrays) if lock_arrays else None,
            topics=topics,
        )


def pack_model(model: Model) -> bytes:
    """Return the model as the content of a zip file."""
    with tempfile.TemporaryDirectory() as scratch:
        save_model(model, Path(scratch) / "model")
        return pack_folder(Path(scratch) / "model", MODEL_FILE)


def unpack_model(content: bytes, name: str) -> Model:
    """Load a model from the content of the zip file called `name`."""
    with tempfile.TemporaryDirectory() as scratch, explain_errors(f'"{name}" is not an SD2C model'):
        refuse_sd2c_zip(content, name, expected="model")
        unpack_folder(content, name, MODEL_FILE, Path(scratch))
        return load_model(Path(scratch))


def _collect_model_arrays(model: Model) -> dict[str, Array]:
    """Return every array but the encoder's, each under the name of its file."""
    part_by_prefix: dict[str, object] = {
        "vocabulary": model.vocabulary,
        "scorer": model.scorer,
        "seed_weights": model.assigner.seed_weights,
        "support": model.assigner.gate,
        "head": model.head,
        "prototypes": model.head and model.head.prototypes,
        "shares": model.head and model.head.base_rates,
        "lsa": model.lsa,
        "divider": model.subcluster_classifier,
        "teaching": model.teaching,
        "model_labels": model.model_labels,
        "locks": model.locks,
        "topics": model.topics,
    }
    for position, correction in (model.teaching.corrections if model.teaching else {}).items():
        part_by_prefix[f"lesson{position}"] = correction
    arrays: dict[str, Array] = {}
    for prefix, part in part_by_prefix.items():
        if part is not None:
            arrays |= collect_arrays(part, prefix)
    for depth, (weights, bias) in enumerate(model.scorer.layers):
        arrays |= {f"layers.weights{depth}": weights, f"layers.bias{depth}": bias}
    return arrays


def _load_scorer(folder: Path, manifest: Manifest) -> Scorer:
    arrays = read_arrays(folder, "layers")
    layers = [(arrays[f"weights{i}"], arrays[f"bias{i}"]) for i in range(manifest.layers)]
    return Scorer(
        layers,
        scales=manifest.scales,
        euclidean=manifest.euclidean,
        **read_arrays(folder, "scorer"),
    )


def _load_assigner(folder: Path, manifest: Manifest) -> Assigner:
    return Assigner(
        seed_weights=SeedWeights(**read_arrays(folder, "seed_weights")),
        gate=RejectionGate(**read_arrays(folder, "support")),
        rules=manifest.rules,
        seed_bonus=manifest.seed_bonus,
        gated=manifest.gated,
    )


def _load_head(folder: Path, manifest: Manifest) -> MentionHead | None:
    if manifest.mention_weights is None:
        return None
    return MentionHead(
        coefficients=manifest.mention_weights,
        prototypes=Prototypes(**read_arrays(folder, "prototypes")),
        base_rates=BaseRates(**read_arrays(folder, "shares")),
        **read_arrays(folder, "head"),
    )


def _load_teaching(folder: Path, manifest: Manifest) -> Teaching | None:
    arrays = read_arrays(folder, "teaching")
    if not arrays:
        return None
    corrections = {
        position: FittedCorrection(threshold=threshold, **read_arrays(folder, f"lesson{position}"))
        for position, threshold in manifest.lesson_thresholds.items()
    }
    model_arrays = read_arrays(folder, "model_labels")
    model_labels = ModelLabels(manifest.readers, **model_arrays) if model_arrays else None
    return Teaching(corrections=corrections, model_labels=model_labels, **arrays)


def _load_encoder(folder: Path, manifest: Manifest, vocabulary: Vocabulary) -> Encoder | None:
    options, arrays = dict(manifest.encoder), read_arrays(folder, "encoder")
    match options.pop("kind"):
        case "none":
            return None
        case "lsa":
            return LsaEncoder(vocabulary, arrays["directions"], manifest.settings.text)
        case "words":
            return MeanVectorEncoder(vectors=arrays["vectors"], **options)
        case "sentences":
            return SentenceEncoder(**options)
        case "table":
            return WordTableEncoder(vocabulary, manifest.settings.text, **options)
        case unknown:
            raise ValueError(f'it names an encoder of the kind "{unknown}"')
