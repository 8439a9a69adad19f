"""Misspelt seeds are offered together, and real words never are. The texts are model-written."""

import pytest
from tickets import SEEDS, prepared

from sd2c_core import SD2C
from sd2c_core.inspection.seed_reports import build_seed_reports
from sd2c_core.seeds import Seeds, SeedWeights, match_seeds
from sd2c_core.suggestions import find_misspellings


def offer(texts, words, language="en", **other_clusters):
    seeds = Seeds.from_dict({"A": words, **other_clusters})
    return find_misspellings(prepared(texts, language=language), seeds, seeds["A"])


def offer_seeds(*arguments, **options):
    return [found.seed for found in offer(*arguments, **options)]


def test_a_misspelling_that_occurs_once_is_offered_with_its_rows():
    texts = ["the economy", "Ecomony", "Ecomony", "our enviroment", "terroists", "terrorists"]
    found = offer(texts, ["economy", "environment", "terrorist"])
    assert [(one.seed, one.meant, one.n_rows) for one in found] == [
        ("ecomony", "economy", 2),
        ("enviroment", "environment", 1),
        ("terroists", "terrorists", 1),
    ]


@pytest.mark.parametrize(
    ("seed", "near"),
    [("ride", "rude"), ("parking", "packing"), ("staff", "stuff"), ("immigration", "imagination")],
)
def test_a_real_word_is_never_offered(seed, near):
    assert offer_seeds([f"the {seed}", f"a {seed}", f"the {near}"], [seed]) == []


def test_a_typo_that_could_be_another_word_of_the_collection_is_not_offered():
    assert offer_seeds(["the price", "a peice"], ["price"]) == ["peice"]
    assert offer_seeds(["the price", "a peice", "a piece"], ["price"]) == []


def test_a_typo_is_matched_exactly_if_its_stem_is_that_of_a_real_word():
    assert offer_seeds(["caring staff", "carring staff"], ["caring"]) == ["carring"]
    assert offer_seeds(["caring staff", "carring staff", "my car"], ["caring"]) == ["=carring"]


def test_a_phrase_is_offered_only_as_it_occurs():
    texts = ["global warming", "a global view", "globel warming", "a globel view", "warmnig up"]
    assert offer_seeds(texts, ["global warming"]) == ["globel warming"]


def test_what_is_matched_excluded_or_refused_is_not_offered():
    texts = ["economy", "ecomony", "econmy", "econamy", "enconomy"]
    words = ["economy [not econamy]", "-econmy"]
    assert offer_seeds(texts, words, B=["enconomy"]) == ["ecomony"]


def test_nothing_is_left_to_offer_after_one_click():
    texts = ["economy", "the economy", "ecomony", "ecomeny"]
    assert offer_seeds(texts, ["economy"]) == ["ecomony"]
    assert offer_seeds(texts, ["economy", "ecomony"]) == []


def test_german_compounds_are_left_alone_and_a_language_without_a_dictionary_gets_no_offer():
    german = ["die Verspätung", "eine Vespätung", "die Aufzüge", "die Autozüge"]
    assert offer_seeds(german, ["Verspätung", "Aufzüge"], language="de") == ["vespätung"]
    assert offer_seeds(["försening igen", "en försenig"], ["försening"], language="sv") == []


def test_added_misspellings_are_not_called_rare_and_do_not_damp_their_cluster(table):
    typos = "invoise invoce inovice invioce invoicce imvoice refnd refudn reffund".split()
    features = prepared([*table["text"], *typos], language="en")
    seeds = Seeds.from_dict({**SEEDS, "Billing": [*SEEDS["Billing"], *typos]})
    reports = build_seed_reports(features, seeds, None)["Billing"]
    assert [report.warnings for report in reports] == [[]] * 11
    weights = SeedWeights.fit(match_seeds(features.tokens, seeds), long_list=2)
    assert weights.damping.tolist() == [1, 1, 1]


def test_the_estimator_suggests_a_repeated_misspelling_first(table):
    texts = [f"{word} {text}" for word in ("receipt", "reciept") for text in table["text"][:3]]
    texts, seeds = [*texts, *table["text"]], {**SEEDS, "New": ["receipt"]}
    assert SD2C(seeds, settings={"steps": 20}).fit(texts).suggest_words()["New"][0] == "reciept"
