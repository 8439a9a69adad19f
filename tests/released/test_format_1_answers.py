"""Models and a project that format 1 stored, with the answers that it gave.

The texts are model-written and messy on purpose: markup, replies, codes, other scripts, and every
length at which a rule turns.
"""

import json
import os
from dataclasses import MISSING, fields, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sd2c_core import pipeline
from sd2c_core.assignment.rules import Rules
from sd2c_core.base.settings import Settings, TextSettings
from sd2c_core.features.sentence_encoder import SentenceEncoder
from sd2c_core.labels import find_open_spot_checks
from sd2c_core.models import format_1
from sd2c_core.models.files import pack_model, unpack_model
from sd2c_core.network.problem import Scales
from sd2c_core.reading.corpus import Corpus
from sd2c_core.reporting.result_table import build_output_columns
from sd2c_core.seeds.definition import NO_CLUSTER
from sd2c_core.seeds.patterns import compile_seed
from sd2c_core.text import paper
from sd2c_core.text.rules import TEXT_RULES, TextRules
from sd2c_core.workspace.actions.projects import export_project, import_project
from sd2c_core.workspace.study import list_studies
from sd2c_core.workspace.workspace import Workspace

pytestmark = pytest.mark.slow

FOLDER = Path(__file__).with_name("format-1") / "messy"
PRETRAINED = "guided-sentences"
MODELS = [path.stem for path in sorted(FOLDER.glob("*.zip")) if path.stem != "project"]
VECTORS = {}
OFFLINE = [name for name in MODELS if name != PRETRAINED]


@pytest.fixture(autouse=True)
def each_text_encoded_once(monkeypatch):
    """The pretrained encoder is slow, and sees of a text only the pieces within its limits."""
    encode = SentenceEncoder._encode_by_length

    def remembered(encoder, model, texts):
        pieces = model.tokenizer(texts, truncation=True, max_length=model.max_seq_length)
        keys = [tuple(piece_ids) for piece_ids in pieces["input_ids"]]
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in VECTORS}:
            VECTORS.update(zip(new, encode(encoder, model, list(new.values())), strict=True))
        return np.stack([VECTORS[key] for key in keys])

    monkeypatch.setattr(SentenceEncoder, "_encode_by_length", remembered)


def stored_model(name):
    if name == PRETRAINED and os.environ.get("HF_HUB_OFFLINE") == "1":
        pytest.skip("needs a download")
    return unpack_model((FOLDER / f"{name}.zip").read_bytes(), name)


def assert_same(result, embeddings, expected):
    actual = build_output_columns(result, True, embeddings[:, :6].astype(np.float32))
    # A runner-up can swap on the last digit of a score; its margin cannot.
    assert (actual.pop("runner_up") == expected.pop("runner_up")).mean() > 0.99
    pd.testing.assert_frame_equal(actual, expected, atol=2e-3, rtol=1e-4)


def check(name, model=None):
    expected = pd.read_parquet(FOLDER / f"{name}.parquet")
    texts = (
        expected.pop("text")
        if "text" in expected
        else pd.read_parquet(FOLDER / "texts.parquet")["text"]
    )
    assert_same(
        *pipeline.apply_model(model or stored_model(name), Corpus.from_texts(texts)), expected
    )


def assert_noticed(names):
    with pytest.raises((AssertionError, ValueError)):
        for name in names:
            check(name)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_keeps_its_answers_also_when_saved_again(name):
    check(name)
    check(name, unpack_model(pack_model(stored_model(name)), name))


def test_a_model_that_has_no_chances_says_so(sd2c):
    outcome = sd2c("label tickets.csv --output out.csv --chances --model", FOLDER / "doc-c.zip")
    assert outcome.code == 2 and "Train it again" in outcome.err


FROZEN_NUMBERS = [
    (table, name)
    for table in (format_1.RULES, format_1.SCALES, format_1.ENCODERS["sentences"])
    for name in table
    if name not in ("name", "revision", "least_unhidden")  # the last only guards a division
]


@pytest.mark.parametrize("factor", [0.75, 1.25])
@pytest.mark.parametrize(
    ("table", "name"), FROZEN_NUMBERS, ids=[name for _, name in FROZEN_NUMBERS]
)
def test_a_change_to_any_frozen_number_is_noticed(table, name, factor, monkeypatch):
    changed = table[name] * factor
    monkeypatch.setitem(table, name, changed if table[name] < 3 else round(changed))
    by_meaning = "meaning" in name or name.startswith("max_")
    assert_noticed([PRETRAINED] if by_meaning else OFFLINE)


@pytest.mark.parametrize(
    "name", [field.name for field in fields(TextRules) if field.default is MISSING]
)
def test_a_change_to_any_text_rule_is_noticed(name, monkeypatch):
    rules = TEXT_RULES["format-1"]
    value = getattr(rules, name)
    never = {"code_suffix": "", "unmarked_negation": "(§)"}.get(name, "§")
    changed = value - 1 if isinstance(value, int) else never
    monkeypatch.setitem(TEXT_RULES, "format-1", replace(rules, **{name: changed}))
    compile_seed.cache_clear()
    try:
        assert_noticed(OFFLINE)
    finally:
        compile_seed.cache_clear()


def test_a_change_to_the_papers_words_is_noticed(monkeypatch):
    monkeypatch.setitem(paper.WORD_PATTERNS, "alphanumeric", r"[a-z]{2,}")
    assert_noticed(["doc-c"])


def test_format_1_states_every_number_that_todays_code_would_otherwise_supply():
    stated = {Rules: format_1.RULES, Scales: format_1.SCALES, TextSettings: format_1.TEXT_DEFAULTS}
    for record, frozen in (stated | {Settings: {**format_1.DEFAULTS, "text": None}}).items():
        assert {field.name for field in fields(record)} <= set(frozen)


def check_project(collection):
    (study,), expected = list_studies(collection), json.loads((FOLDER / "project.json").read_text())
    settings = json.loads(json.dumps(study.settings.to_flat_dict()))
    assert (expected["settings"] | {"encoder": "lsa"}).items() <= settings.items()
    assert study.seeds.names == expected["names"]
    assert collection.view.where == {"Ward": ("A", "B")}
    documents = collection.load_features().documents
    text_of = dict(zip(documents.ids.tolist(), documents.texts.to_pylist(), strict=True))
    name_of = {NO_CLUSTER: "", **{c.key: c.name for c in study.seeds.clusters}}
    labels = study.seed_set.labels
    moves = {text_of[id_]: name_of[key] for id_, key in labels.main_keys.items()}
    assert moves == expected["corrections"]
    spot_checks = {text_of[id_]: key for id_, key in find_open_spot_checks(labels).items()}
    assert spot_checks == expected["answers"]
    assert study.describe_step(1) == ['New cluster "Food": soup']
    assert study.describe_step(-1) == ['"Staff manner": renamed from "Manner"']
    for number, id_ in enumerate(study.history.ids, 1):
        run = collection.load_run(id_)
        assert_same(run, run.embeddings, pd.read_parquet(FOLDER / f"project-run-{number}.parquet"))
    assert study.list_changes_since(run) == ["Newer rules for reading"]
    assert run.model.text_columns == ("Comment",)
    return study


def test_a_project_opens_whole_and_stays_whole_when_written_again(tmp_path):
    imported = partial(import_project, Workspace.open(tmp_path), name="project.zip")
    study = check_project(imported((FOLDER / "project.zip").read_bytes()))
    study.set_counts_mentions(True)
    study.collection.rename("Renamed")
    check_project(imported(export_project(study.collection)))


def test_a_setting_that_no_longer_exists_is_passed_over(study):
    path = study.collection.folder / "seed_sets" / f"{study.id}.json"
    stored, before = json.loads(path.read_text()), study.settings
    step = stored["history"][-1]["settings"]
    assert set(step) == {field.name for field in fields(Settings)}
    step["retired"] = step["text"]["retired"] = 1
    path.write_text(json.dumps(stored))
    assert study.settings == before
