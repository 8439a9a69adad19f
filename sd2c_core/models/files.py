"""A model as a folder."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from sd2c_core.base.arrays import Array
from sd2c_core.base.atomic import written_whole
from sd2c_core.base.errors import SD2CError, explained
from sd2c_core.base.settings import Settings
from sd2c_core.features.encoders import Encoder, LsaEncoder, WordVectors
from sd2c_core.features.sentences import SentenceEncoder
from sd2c_core.features.vocabulary import Vocabulary
from sd2c_core.models.model import Model, Scorer
from sd2c_core.models.stored import arrays_of, read_arrays, read_json, write_arrays, write_json
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.matching import SeedWeights
from sd2c_core.sorting.support import Support

MANIFEST = "model.json"


def check_model_folder(folder: Path) -> None:
    """Saving replaces the folder, so it must hold a model and nothing else, or nothing."""
    if not folder.exists():
        return
    held = list(folder.iterdir()) if folder.is_dir() else [folder]
    ours = (folder / MANIFEST).is_file() and all(
        p.name == MANIFEST or p.suffix == ".npy" for p in held
    )
    if held and not ours:
        raise SD2CError(f'"{folder}" holds other files than a model. Choose a new or empty folder.')
    if held:
        read_json(folder / MANIFEST, "model")


def save_model(model: Model, folder: Path) -> None:
    check_model_folder(folder)
    scorer = model.scorer
    encoder, arrays = _stored_encoder(model.encoder)
    for prefix in ("vocabulary", "seed_weights", "support", "scorer"):
        arrays |= arrays_of(getattr(model, prefix), prefix)
    for depth, (weights, bias) in enumerate(scorer.layers):
        arrays |= {f"layers.weights{depth}": weights, f"layers.bias{depth}": bias}
    manifest = {
        "seeds": model.seeds.to_json(),
        "settings": model.settings.flat(),
        "unseeded_numbers": model.unseeded_numbers,
        "gated": model.gated,
        "text_columns": model.text_columns,
        "scorer": {"seed_bonus": scorer.seed_bonus, "euclidean": scorer.euclidean},
        "layers": len(scorer.layers),
        "arrays": sorted(arrays),
        "encoder": encoder,
        "terms": model.vocabulary.terms.to_pylist(),
    }
    with written_whole(folder.resolve()) as draft:
        write_arrays(draft, arrays)
        write_json(draft / MANIFEST, "model", manifest)


def load_model(folder: Path) -> Model:
    if not (folder / MANIFEST).is_file():
        raise SD2CError(f'There is no model at "{folder}". Save one with: sd2c fit ... --model DIR')
    stored = read_json(folder / MANIFEST, "model")
    with explained(f'The model at "{folder}" is damaged'):
        for name in stored["arrays"]:
            (folder / f"{name}.npy").stat()
        settings = Settings().changed(stored["settings"])
        vocabulary = Vocabulary(
            pa.array(stored["terms"], pa.large_string()), **read_arrays(folder, "vocabulary")
        )
        kept = read_arrays(folder, "layers")
        layers = [
            (kept[f"weights{depth}"], kept[f"bias{depth}"]) for depth in range(stored["layers"])
        ]
        return Model(
            Seeds.from_json(stored["seeds"]),
            settings,
            stored["unseeded_numbers"],
            vocabulary,
            SeedWeights(**read_arrays(folder, "seed_weights")),
            Support(**read_arrays(folder, "support")),
            Scorer(layers, **read_arrays(folder, "scorer"), **stored["scorer"]),
            _encoder(stored["encoder"], read_arrays(folder, "encoder"), vocabulary, settings),
            stored["gated"],
            tuple(stored["text_columns"]),
        )


def _stored_encoder(encoder: Encoder | None) -> tuple[dict[str, Any], dict[str, Array]]:
    if isinstance(encoder, LsaEncoder):
        return {"kind": "lsa"}, arrays_of(encoder, "encoder")
    if isinstance(encoder, WordVectors):
        return {"kind": "words", "words": encoder.words, "stemmed": encoder.stemmed}, arrays_of(
            encoder, "encoder"
        )
    if isinstance(encoder, SentenceEncoder):
        return {"kind": "sentences", "name": encoder.name}, {}
    return {"kind": "none"}, {}


def _encoder(
    stored: dict[str, Any], arrays: dict[str, Array], vocabulary: Vocabulary, settings: Settings
) -> Encoder | None:
    if stored["kind"] == "lsa":
        return LsaEncoder(vocabulary, arrays["directions"], settings.text)
    if stored["kind"] == "words":
        return WordVectors(stored["words"], arrays["vectors"], stored["stemmed"])
    return (
        SentenceEncoder(stored["name"], precision=settings.precision)
        if stored["kind"] == "sentences"
        else None
    )
