"""Test the finding and masking of people's names. The texts are model-written."""

from dataclasses import replace

import pytest
from tickets import prepared

from sd2c_core.base.settings import TextSettings
from sd2c_core.findings.names import NameFinder
from sd2c_core.findings.privacy import Redactor
from sd2c_core.findings.report_options import ReportOptions
from sd2c_core.seeds import Seeds

TEXTS = [
    "Dr. Okonkwo never answers, and Okonkwo's slides are old.",
    "Sarah Whitlock was so helpful, and I wrote to sarah twice.",
    "I saw dr patel on Monday in London.",
    "Yesterday Rebecca was ill, as she was yesterday, so mrs cook and elizabeth came.",
    "Thanks to Priya, Tobias and Anouk for the notes.",
    "Mr Green sat on a green chair. Green tea, Green Lane, Green issues, Green all over.",
    "Rose explained why the fees rose.",
    "Windows crashed in America, at the Marriott and in Jackson Square.",
    "Luckily the Dr. Parking was free. Meanwhile, Python and Moodle were down in April.",
    "The fees for parking rose, so write to parking@quillmail.org or ring 07700 900123.",
    "The parking is dear, and so are the fees.",
]


@pytest.fixture(scope="module")
def redactor():
    seeds = Seeds.from_dict({"Costs": ["fees"]})
    return Redactor(prepared(TEXTS, language="en"), seeds, ReportOptions())


def test_people_are_found_and_days_places_and_products_are_not(redactor):
    names = "Okonkwo, Sarah, Whitlock, Patel, Rebecca, Mrs Cook, Elizabeth, Priya, Tobias, Anouk"
    expected = {*names.split(", "), "Mr Green", "Rose"}
    assert {name.text for name in redactor.likely_names} == expected


def test_german_nouns_are_no_names():
    texts = ["Die Bahn hat Verspätung, sagt Herr Wendlandt.", "Der Sohn von Michael fuhr Zug."]
    names = NameFinder(texts, TextSettings(language="de")).find_names()
    assert {name.text for name in names} == {"Wendlandt", "Michael"}


def test_a_likely_name_is_masked_in_any_case_unless_it_is_a_word_too(redactor):
    assert redactor.redact(TEXTS[1]) == "[name] was so helpful, and I wrote to [name] twice."
    assert redactor.redact(TEXTS[5]).startswith("[name] sat on a green chair. Green tea")
    assert redactor.redact(TEXTS[6]) == "[name] explained why the fees rose."


def test_the_user_corrects_the_list_and_hears_of_a_name_that_no_text_holds(redactor):
    options = ReportOptions(blanked=("Ms Moodle", "O'Neill"), unmasked=("Rose",))
    corrected = replace(redactor, options=options)
    assert corrected.redact("Rose and Priya use moodle") == "Rose and [name] use [name]"
    assert corrected.list_unused_names() == ["O'Neill"]


def test_a_clusters_name_or_seed_is_never_taken_for_a_name(redactor):
    seeded = replace(redactor, seeds=Seeds.from_dict({"Sarah": ["okonkwo"]}))
    assert seeded.redact("Sarah, Okonkwo and Priya") == "Sarah, Okonkwo and [name]"


def test_top_words_hold_no_part_of_a_name_number_or_address(redactor):
    listed = replace(redactor, options=ReportOptions(blanked=("O'Brien",)))
    private = ["Brien", "patels", "WHITLOCK", "dr patel", "Rose", "quillmail", "900123"]
    public = ["parking", "rose", "green", "London"]
    assert listed.filter_words([*private, *public]) == public
