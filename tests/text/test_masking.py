import unicodedata

import pytest

from sd2c_core.text import NameMasker, fold_text, mask_personal_details


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Write to jo.o'neil+x@mail.example.org.", "Write to [e-mail]."),
        ("Write to o’neil@example.org or JO＠EXAMPLE.ORG", "Write to [e-mail] or [e-mail]"),
        ("Try jo.neil at example.org, jo at gmail.com", "Try [e-mail], [e-mail]"),
        ("Try jo (at) example (dot) org or jo at example dot org", "Try [e-mail] or [e-mail]"),
        ("Ring +44 (0)191 496 0123 or 07700-900123!", "Ring [phone] or [phone]!"),
        ("Call (555) 010-9999, 555.010.9999 or 555-0199", "Call [phone], [phone] or [phone]"),
        ("tel07700900321, Mob.07700900654", "tel[phone], Mob.[phone]"),
        ("07700\u2011900\u2011987 (07700\u00a0900789)", "[phone] ([phone])"),
        ("06.12.34.56.78 or 612 345 678 or 030/1234567", "[phone] or [phone] or [phone]"),
        ("０７７００９００１２３", "[phone]"),
        ("On 12/03/2024 07700900123 rang", "On [phone] rang"),
    ],
)
def test_addresses_and_phone_numbers_are_masked(text, masked):
    assert mask_personal_details(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "On 31/05/2022 I rang 111 about £1200000",
        "From 14/06/2023 09:45 to 15.06.23 11.15, or 2023-06-15 10:30:00",
        "Open 0800-1630, 9.30-17.00 or 09:00 - 17:00 in 2021/2022 and 2019–2020",
        "On 05/11/22 1415, and on May 12-19 2005",
        "It cost 2 750 000, or 1.250.000, or 12,500,000",
        "1,243 (982 to 1,465) in Jan 2024–May 2024",
        "2024 (120 comments), 2024-01–2024-05, 1000–1999, 12.5 (10.2–14.8), p = 0.0000123",
        "We booked at example.com and arrived @ 10.30",
    ],
)
def test_dates_times_and_amounts_stay(text):
    assert mask_personal_details(text) == text


@pytest.mark.parametrize(
    ("name", "text", "masked"),
    [
        ("O'Brien", "O’Brien, OBRIEN and o'brien's", "[name], [name] and [name]'s"),
        ("O’Brien", "Ask O'Brien", "Ask [name]"),
        ("Dr Patel", "Dr. Patel, DR  PATEL, Dr.Patels ward", "[name], [name], [name] ward"),
        ("Dr. Patel", "dr patel", "[name]"),
        ("Zoë Müller", "Zoe Muller, Zoë Mueller", "[name], [name]"),
        ("Jose", unicodedata.normalize("NFD", "José left"), "[name] left"),
        ("Anne-Marie", "Anne Marie, Anne\u2011Marie", "[name], [name]"),
        ("sue", "Sue, not Suez or issue", "[name], not Suez or issue"),
        ("王伟", "我找王伟说", "我找[name]说"),
        ("May", "May came on 3 May, in May 2024", "[name] came on 3 May, in May 2024"),
        ("name", "[name] has a name", "[name] has a [name]"),
        ("(.*", "Nothing (at all)", "Nothing (at all)"),
    ],
)
def test_a_name_is_masked_however_it_is_written(name, text, masked):
    assert NameMasker([name]).mask(text) == masked


def test_a_name_that_is_also_a_word_is_masked_only_with_its_capital():
    assert NameMasker([], ["Rose"]).mask("Rose said it rose") == "[name] said it rose"


def test_folding_keeps_every_character_in_its_place():
    text = "".join(map(chr, range(0x3000)))
    assert len(fold_text(text)) == len(text)
