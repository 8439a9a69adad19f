"""Test which words of a text a seed matches."""

import pyarrow as pa
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from tickets import SEEDS, fit, prepared

from sd2c_core import SD2C
from sd2c_core.base.settings import TextSettings
from sd2c_core.inspection.excerpts import find_seed_spans
from sd2c_core.inspection.explanations import explain_assignment
from sd2c_core.inspection.seed_reports import build_seed_reports
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.definition import Cluster
from sd2c_core.seeds.matches import match_seeds
from sd2c_core.suggestions.seed_words import suggest_words_quickly
from sd2c_core.suggestions.variants import find_spelling_variants
from sd2c_core.text.spans import LocatedTokens
from sd2c_core.text.tokens import tokenize

ENGLISH = TextSettings("en")


def match_texts(texts, seed, text_settings=ENGLISH):
    tokens = tokenize(pa.array(texts, pa.large_string()), text_settings)
    return list(match_seeds(tokens, Seeds.from_dict({"A": [seed]})).cluster_counts[:, 0] > 0)


@pytest.mark.parametrize(
    ("seed", "matching", "other"),
    [
        ("Refunds", ["a refund", "REFUNDED"], ["refuel"]),
        (
            "credit card",
            ["my Credit  Cards", "credit-card"],
            ["no credit. Card lost", "credit", "card"],
        ),
        ("2FA", ["2fa broke"], ["2 fa"]),
        ("ERR-504", ["got err-504."], ["ERR-505", "504"]),
        ("C++", ["in c++, yes"], ["in C", "in C#"]),
        ("C#", ["(C#)"], ["C++"]),
        (".NET", ["on .NET 8"], ["a fishing net"]),
        ("not working", ["It isn't working", "NOT WORKING"], ["working"]),
        ("IT", ["ask IT"], ["it works", "It works"]),
        ("the", ["the end"], ["then"]),
        ("deliver*", ["delivery", "Delivered"], ["redeliver"]),
        ("*phone", ["smartphone"], ["phones"]),
        ("late deliver*", ["late delivery"], ["delivery late"]),
        ("???", [], ["what???"]),
        ("*", [], ["anything"]),
        ("checkout", ["at check-out", "Check–outs"], ["check out", "check.out", "check - out"]),
        ("log-in", ["login failed", "log in"], ["log, in"]),
        ("car park", ["the carpark", "#CarParkFail", "#carpark"], ["park car"]),
        ("pre-order*", ["preorders", "pre-ordered"], ["order"]),
        ("not ice", ["not ice"], ["notice"]),
        ("R&D", ["our R & D"], ["Mill Rd"]),
        ("well", ["well-made"], ["we'll see"]),
        ("12", ["12kg"], ["1-2 days", "1.2", "the 12th"]),
        ("UK", ["the U.K.", "u.k"], ["u k"]),
        ("US prices", ["U.S. prices", "u.s. price"], ["give us prices"]),
        ("u.s.", ["the US"], ["tell us"]),
        ("PhD", ["a Ph.D. student"], []),
        ("not work", ["doesn`t work", "doesnʼt work", "doesn′t work"], ["does work"]),
        ("mens room", ["men’s room"], []),
        ("women's ward", ["womens ward", "womens' ward", "WOMEN´S WARD"], []),
        ("delay", ["#delay#again", "#FlightDelayed", "#big_delay"], []),
        ("@support", ["hi @Support!"], ["support", "me@support.example", "@supporting"]),
        ("€", ["20€", "(€ 20)"], ["$20"]),
        ("$5", ["only $5!"], ["5 days", "$50"]),
        ("B+", ["got a B+.", "b+"], ["plan B", "B-", "a+b"]),
        ("B-", ["a B- at best"], ["B+", "B-movie"]),
        ("=A*", ["an A* essay"], ["an A", "apples"]),
        ("Disney", ["on Disney+"], []),
        ("👎🏿", ["bad👎", "👎🏻👎🏻"], ["👍🏿"]),
        ("❤️", ["i ❤ it"], []),
        ("🇩🇪", ["🇫🇷🇩🇪"], ["🇮🇩🇪🇸"]),
        ("mg", ["500mg", "20MG"], []),
        ("500 mg", ["500mg"], ["50mg"]),
        ("cafe", ["Cafés"], []),
        ("résumé", ["my resume"], ["rèsumè"]),
        ("=caring", ["Caring staff"], ["care", "cared"]),
        ("=wi-fi", ["Wi-Fi"], ["wifi", "wi fi"]),
        ("=support", ["Support"], ["@support"]),
        ("support [not @support]", ["supports"], ["hi @Support"]),
        ("bold", ["<b and bold > plain"], ["<b class=bold>x"]),
        ("=IT", ["IT"], ["it"]),
        ("caring [not care] [not Cares]", ["caring", "cared"], ["Care", "cares"]),
        ("email [not e-mail]", ["emails"], ["E-mail"]),
    ],
)
def test_a_seed_matches_what_people_mean(seed, matching, other):
    assert match_texts(matching + other, seed) == [True] * len(matching) + [False] * len(other)


@pytest.mark.parametrize(
    ("language", "seed", "matching", "other"),
    [
        ("es", "atención", "mala atencion", "atún"),
        ("es", "comida", "las comidas", "como siempre"),
        ("pl", "łóżko", "twarde lozko", "lody"),
        ("vi", "bẩn", "phòng bẩn", "bạn tốt"),
        ("el", "τιμή", "Η ΤΙΜΗ", "τομή"),
        ("tr", "ışık", "IŞIK yok", "iş"),
        ("tr", "İptal", "IPTAL edildi", "ip"),
        ("en", "istanbul", "İSTANBUL", "stan"),
        ("ko", "가격", "가격에는 만족", "가게가 작다"),
        ("ko", "친절", "직원이 친절했어요", "친구"),
        ("ar", "غرفة", "دخلنا وبالغرفة رائحة", "غرب"),
        ("he", "שירות", "מרוצה מהשירות", "שיר"),
        ("zh", "手机", "我的智能手机坏了", "手很冷"),
        ("zh", "=中国", "我住在中国", "中国人民银行"),
    ],
)
def test_a_seed_matches_in_its_language(language, seed, matching, other):
    assert match_texts([matching, other], seed, TextSettings(language)) == [True, False]


def test_a_seed_hidden_by_an_affix_gets_a_warning_that_says_what_to_type():
    run = fit(["배송비가 비싸요", "배송이 늦어요"], {"A": ["배송"]}, language="ko", steps=1)
    assert '"배송" does not match "배송비가". To match those too, type *배송*.' in run.notes


def test_variants_of_one_seed_are_counted_and_reported_separately():
    words = ["@desk", "=desk", "desk", "desk*", "=DESK", "can't", ":("]
    seeds = Seeds.from_dict({f"C{index}": [word] for index, word in enumerate(words)})
    features = prepared(["Hi @desk :(", "my desk", "I can’t"], language="en")
    counts = match_seeds(features.tokens, seeds).cluster_counts.sum(axis=0)
    assert list(counts) == [1, 1, 2, 2, 1, 1, 0]
    reports = [
        cluster_reports[0] for cluster_reports in build_seed_reports(features, seeds, None).values()
    ]
    assert [report.word for report in reports if report.has_other_forms] == ["desk", "desk*"]
    assert "only punctuation" in reports[-1].warnings[0]


def test_one_occurrence_counts_once():
    tokens = tokenize(pa.array(["the doctor's smart-phone"], pa.large_string()), ENGLISH)
    counts = match_seeds(tokens, Seeds.from_dict({"A": ["doctor"], "B": ["*phone"]})).cluster_counts
    assert counts.tolist() == [[1, 1]]


def test_the_text_rules_of_format_1_have_no_joins_or_exact_seeds():
    old = TextSettings("en", rules="format-1")
    assert match_texts(["Wi-Fi", "wifi"], "wifi", old) == [False, True]
    assert match_texts(["help"], "=helpful", old) == match_texts(["a room"], "A+", old) == [True]


PIECES = """didn't won´t Wi-Fi U.S. IT us £40 40€ A+ C# .NET #LostBag #a#b @help café İyi 16GB
👍🏽 🇩🇪 f**k children's R&D 3.5 e.g. (late) ... “ok”
手机 配達 배송이 והמחיר x_y a , - ! ß ﬁne""".split()
runs = st.lists(st.sampled_from(PIECES), min_size=1, max_size=2).map("".join)


@pytest.mark.slow
@settings(max_examples=300)
@given(st.lists(runs, min_size=1, max_size=6), st.integers(0, 5), st.integers(1, 3), st.data())
def test_a_seed_copied_from_a_text_matches_it_and_is_marked_there(words, first, size, data):
    text_settings = TextSettings(data.draw(st.sampled_from(["en", "de", "tr", "zh", "ja"])))
    text, seed = " ".join(words), " ".join(words[first % len(words) :][:size])
    assume(any(map(str.isalnum, seed)) and not seed.startswith("-"))
    assert match_texts([text], seed, text_settings) == [True]
    assert find_seed_spans(LocatedTokens.from_text(text, text_settings), [seed])


@pytest.mark.parametrize(
    ("seed", "text", "marked"),
    [
        ("wifi", "The Wi-Fi, oh the wifi.", ["Wi-Fi", "wifi"]),
        ("not arrive", "It didn´t arrive; arrive soon", ["n´t arrive"]),
        ("credit card", "No credit. Card lost; credit card too", ["credit card"]),
        ("bill", "bill www.a.example/bill <i class='bill'>x</i>\n> bill\nRegards,\nBill", ["bill"]),
        ("US", "us or US or U.S.?", ["US", "U.S"]),
        ("helpful [not help]", "Help! Helpful.", ["Helpful"]),
        ("@desk", "Hi @desk, my desk", ["@desk"]),
        ("👍", "ok👍🏽!", ["👍🏽"]),
        ("change", "#ClimateChange exchange", ["Change"]),
        ("cafe", "a caf&eacute;, a café", ["caf&eacute;", "café"]),
    ],
)
def test_the_reader_marks_exactly_what_matched(seed, text, marked):
    texts, seeds = [text, "anything else"], {"A": [seed]}
    run, features = fit(texts, seeds, steps=1), prepared(texts)
    sections = explain_assignment(run, features, int(run.document_of_row[0]), 0).sections
    pieces = [piece for section in sections for piece in section]
    assert [piece for piece, kind in pieces if kind == "seed"] == marked
    assert "".join(piece for piece, _ in pieces) == text
    assert ("> bill", "aside") in pieces or seed != "bill"


def test_emoji_alone_are_empty_unless_they_hold_a_seed(table, tmp_path):
    texts = ["👍🏽", "🎉", *table["text"]]
    model = SD2C({**SEEDS, "Praise": ["👍"]}, settings={"steps": 20}).fit(texts)
    assert list(model.labels_[:2]) == ["Praise", ""]
    model.save(tmp_path / "model")
    assert list(SD2C.load(tmp_path / "model").mentions(["👍👍", "🎉"])["Praise"]) == [1, 0]


@pytest.mark.parametrize(("seed", "variant"), [("colour", "color"), ("child", "children")])
def test_other_spellings_lead_the_suggested_words(table, seed, variant):
    texts = [f"{word} {text}" for word in (seed, variant) for text in table["text"][:3]]
    texts, seeds = [*texts, *table["text"]], {**SEEDS, "New": [seed]}
    assert SD2C(seeds, settings={"steps": 20}).fit(texts).suggest_words()["New"][0] == variant
    assert suggest_words_quickly(prepared(texts), Seeds.from_dict(seeds), None)["New"][0] == variant


def test_a_word_that_only_looks_alike_is_no_variant():
    features = prepared(["parking staff", "parking stuff", "packing staff", "packing stuff"])
    assert find_spelling_variants(features, Cluster("A", ("parking", "staff"))) == []
