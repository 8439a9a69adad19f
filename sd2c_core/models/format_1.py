"""Upgrade the JSON records of format 1 to format 2. Old models depend on this: change no value.

Format 1 stored no thresholds, and in most files only the settings that differed from the defaults
of its time. So those thresholds and defaults are frozen here, and filled in on reading. Its rules
for preparing text are "format-1" in `text/rules.py`.

*Seeds* are the user's clusters with their keywords, and their *corrections* are the documents that
the user placed by hand. A *seed set* saves them with the settings.
"""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

RULES = {
    "name": "support",
    "short_text": 20,
    "very_short_text": 10,
    "loose_text": 120,
    "demand_power": 2,
    "least_related": 0.06,
    "least_related_demand": 0.2,
    "least_meaning": 0.3,
    "meaning_power": 0.25,
    "least_unhidden": 0.01,
}
SCALES = {"word_input": 10.0, "second_view": 10.0, "logits": 10.0}
ENCODERS: dict[str, Json] = {
    "words": {"word_kind": "alphanumeric"},
    "sentences": {"max_pieces": 128, "max_characters": 1536, "revision": ""},
}
TEXT_DEFAULTS = {
    "language": "auto",
    "clean_html": True,
    "clean_urls": True,
    "clean_replies": True,
    "clean_signatures": True,
    "stop_words": [],
    "non_answers": (
        "n/a, na, none, not applicable, no comment, no comments, no answer, no response, "
        "did not answer, not answered, nothing to add, don't know"
    ).split(", "),
    "sample_size": 50_000,
    "rules": "format-1",
    "symbols": [],
    "sort_non_answers": False,
    "seeded_non_answers": [],
}
DEFAULTS = {
    "method": "guided",
    "encoder": "auto",
    "other": "auto",
    "device": "auto",
    "random_state": 0,
    "strictness": 0.5,
    "steps": 200,
    "batch_size": 256,
    "precision": "auto",
    "pretrain_epochs": 50,
    "epochs": 200,
    "learning_rate": 1e-3,
    "lambda_clustering": 1e-5,
    "lambda_constraint": 1e-5,
    "alpha": 1000.0,
    "hold_centres": False,
    "cuda_graphs": True,
    "sweeps": 50,
    "mask": "hard",
    "doc_share": 0.5,
    "hidden": [500, 500, 2000],
    "vector_size": 100,
    "window": 10,
    "vector_epochs": 5,
}


def upgrade_record(kind: str, stored: Json) -> Json:
    """Return a format 1 record of this kind with the keys that format 2 added or changed."""
    return stored | _UPGRADES[kind](stored) if kind in _UPGRADES else stored


def _upgrade_settings(flat: Json) -> Json:
    """Fill in the defaults, and nest the text settings. "auto" meant LSA for the guided method."""

    def fill_in(defaults: Json) -> Json:
        return {name: flat.get(name, default) for name, default in defaults.items()}

    settings = fill_in(DEFAULTS)
    if (settings["method"], settings["encoder"]) == ("guided", "auto"):
        settings["encoder"] = "lsa"
    return {**settings, "text": fill_in(TEXT_DEFAULTS)}


def _upgrade_seeds(stored: Json) -> Json:
    """Key the corrections by integer ids and cluster keys, not by hexadecimal ids and names."""
    key_by_name = {"": -1, **{cluster["name"]: cluster["key"] for cluster in stored["clusters"]}}
    corrections = {int(id_, 16): key_by_name[name] for id_, name in stored["corrections"].items()}
    return stored | {"corrections": corrections}


def _upgrade_inputs(stored: Json) -> Json:
    seeds, settings = _upgrade_seeds(stored["seeds"]), _upgrade_settings(stored["settings"])
    return {"view": stored["view"], "seeds": seeds, "settings": settings}


def _upgrade_model(stored: Json) -> Json:
    encoder, settings = stored["encoder"], _upgrade_settings(stored["settings"])
    if encoder["kind"] == "sentences":
        encoder = encoder | {"precision": settings["precision"]}
    return {
        "seeds": _upgrade_seeds(stored["seeds"]),
        "settings": settings,
        "mention_weights": None,
        "stemmer": "",
        "encoder": encoder | ENCODERS.get(encoder["kind"], {}),
        "rules": RULES,
        "scales": SCALES,
        **stored["scorer"],
    }


def _upgrade_run(stored: Json) -> Json:
    # In format 1, only the wording of a note shows that a model came from another collection.
    applied = any(note.startswith("Sorted by the model") for note in stored["notes"])
    return {"inputs": _upgrade_inputs(stored), "applied": applied}


def _upgrade_seed_set(stored: Json) -> Json:
    """Give each step of the undo history the settings, which format 1 stored only once."""
    shared = {
        "settings": _upgrade_settings(stored["settings"]),
        "restored_run": stored["restored_run"],
    }
    return {
        "history": [{"seeds": _upgrade_seeds(seeds), **shared} for seeds in stored["history"]],
        "answers": {int(id_, 16): key for id_, key in stored["answers"].items()},
    }


_UPGRADES: dict[str, Callable[[Json], Json]] = {
    "model": _upgrade_model,
    "run": _upgrade_run,
    "seed set": _upgrade_seed_set,
    "collection": lambda stored: {"text": _upgrade_settings(stored["text"])["text"]},
    "job": lambda stored: {"inputs": _upgrade_inputs(stored)} if "seeds" in stored else {},
}
