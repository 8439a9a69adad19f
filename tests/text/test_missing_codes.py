"""Test that a text cell with nothing but a missing code is no answer."""

import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from sd2c_core.base.settings import Settings, TextSettings
from sd2c_core.reading import Corpus, CorpusView, read_path
from sd2c_core.seeds import Seeds, add_seed_symbols
from sd2c_core.text import NON_ANSWER, clean_texts, read_documents

ENGLISH = TextSettings("en")
RELEASED = TextSettings("en", rules="format-2")
CODES = ["-99", " -9 ", "-1", "-99.0", "−98", "-77", "99", "999", "9998", "888", "#NULL!", "NaN"]


def mark_non_answers(texts, settings=ENGLISH):
    documents = read_documents(pa.array(texts, pa.large_string()), settings)
    return list(documents.document_of_row == NON_ANSWER)


def join_columns(first, second):
    table = pd.DataFrame({"good": first, "improve": second})
    return Corpus(table, CorpusView(("good", "improve"))).texts.to_pylist()


def test_a_code_alone_is_no_answer_but_other_numbers_and_sentences_are():
    assert all(mark_non_answers(CODES))
    assert not any(mark_non_answers(["9", "10", "111", "99%", "£99", "I rang 999", "-99 degrees"]))


@pytest.mark.parametrize("code", ["-99", "999"])
def test_a_code_adds_nothing_to_joined_columns(code):
    texts = join_columns([code, code, "n/a", code, "Long wait"], [code, "", code, "Cold tea", code])
    assert mark_non_answers(texts) == [True, True, True, False, False]
    assert mark_non_answers(join_columns([""], [code])) == [True]
    assert [text.strip(" .\n") for text in clean_texts(texts[3:], ENGLISH)] == [
        "Cold tea",
        "Long wait",
    ]


def test_saved_models_read_codes_as_they_did():
    texts = join_columns(["-99", "Long wait"], ["-99", "-99"])
    assert not any(mark_non_answers([*texts, "-99"], RELEASED))
    assert clean_texts(texts, RELEASED) == texts


def test_a_seed_can_ask_for_a_number_that_looks_like_a_code():
    seeds = Seeds.from_dict({"Emergency": ["999", "ambulance"]})
    settings = add_seed_symbols(seeds, Settings(text=ENGLISH)).text
    texts = ["999", "-999", "99", *join_columns(["999"], ["-99"])]
    assert mark_non_answers(texts, settings) == [False, True, True, False]
    assert "999" in clean_texts(texts, settings)[-1]


def test_the_declared_missing_values_of_an_spss_text_are_blank(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"why": ["Long wait", "REF", "skip"]}),
        tmp_path / "survey.sav",
        missing_ranges={"why": ["REF", "skip"]},
        variable_value_labels={"why": {"REF": "Would not say"}},
    )
    corpus = Corpus(read_path(tmp_path / "survey.sav").table, CorpusView(("why",)))
    assert corpus.get_texts(ENGLISH).to_pylist() == ["Long wait", "", ""]
    assert corpus.get_texts(RELEASED).to_pylist() == ["Long wait", "Would not say", "skip"]
