import unicodedata

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tickets import fit, prepared

from sd2c_core.analysis.words import top_words
from sd2c_core.base.settings import TextSettings
from sd2c_core.text.cleaning import cleaned_texts
from sd2c_core.text.non_answers import is_non_answer, repeated_answers
from sd2c_core.text.splitting import split_text
from sd2c_core.text.tokens import tokenize

RAW = TextSettings("en", False, False, False, False)
PIECES = [
    "can't",
    "Cannot",
    "dont",
    "C++",
    ".NET",
    "é",
    "ß",
    "手机",
    "a",
    "3.5",
    ",",
    ".",
    " ",
    "\n",
    "#",
    "'",
    "😀",
    "\0",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), max_size=6))
def test_the_fast_path_equals_splitting_each_text_alone(texts):
    tokens = tokenize(pa.array(texts, pa.large_string()), RAW)
    for at, text in enumerate(texts):
        assert tokens.lexicon.forms.take(tokens.between(at, at + 1).form).to_pylist() == split_text(
            text, TextSettings(language="en")
        )


def test_negations_and_everyday_nouns_are_learned_from():
    features = prepared(
        ["not helpful bill call name", "very helpful bill call name", "wasn't very helpful"]
    )
    assert {"not", "bill", "call", "name", "veri"} <= set(features.vocabulary.terms.to_pylist())


def test_composed_and_decomposed_accents_are_one_word():
    features = prepared(
        [f"{unicodedata.normalize(form, 'café')} {form}" for form in ("NFC", "NFD")], language="en"
    )
    assert features.vocabulary.terms.to_pylist() == ["café"]


@pytest.mark.parametrize(
    ("language", "texts", "seeds", "stop_word"),
    [
        (
            "de",
            ["Die Rechnungen sind leider nicht richtig", "Die Pakete sind nicht angekommen"],
            ["Rechnung", "Paket"],
            "die",
        ),
        (
            "fr",
            ["Les factures ne sont pas encore arrivées", "Les livraisons sont toujours en retard"],
            ["facture", "livraison"],
            "le",
        ),
        (
            "es",
            ["Las facturas todavía no han llegado", "Las entregas siempre llegan muy tarde"],
            ["factura", "entrega"],
            "las",
        ),
        (
            "ru",
            ["Мы не получили счета за услуги", "Мы долго ждали доставку заказа"],
            ["счет", "доставка"],
            "мы",
        ),
        ("zh", ["我的智能手机坏了", "我的银行卡丢了"], ["手机", "银行"], "的"),
        (
            "ja",
            ["請求書がまだ届いていません", "配達がとても遅かったです"],
            ["請求書", "配達"],
            None,
        ),
        ("th", ["ใบแจ้งหนี้ยังไม่มาถึง", "การจัดส่งช้ามาก"], ["แจ้งหนี้", "จัดส่ง"], None),
    ],
)
def test_each_language_is_detected_and_read_in_its_own_way(language, texts, seeds, stop_word):
    run = fit(texts, {"A": seeds[:1], "B": seeds[1:]}, language="auto", steps=1)
    assert run.model.settings.text.language == language
    assert list(run.row_clusters) == ["A", "B"]
    assert stop_word not in run.model.vocabulary.terms.to_pylist()


@pytest.mark.parametrize(
    "messy",
    [
        "<div><p>My parcel is <b>late</b></p><script>track()</script></div>",
        "My parcel is late https://shop.example/orders?id=1",
        "My&nbsp;parcel is late",
        "My parcel is late\n\nOn Monday, Support wrote:\n> Your invoice\n> is attached",
        "My parcel is late\n-----Original Message-----\nYour invoice is attached",
        "My parcel is late\n\nKind regards,\nThe Accounts Office",
        "My parcel is late\n-- \nThe Accounts Office",
    ],
)
def test_cleaning_leaves_the_writers_own_words(messy):
    assert cleaned_texts([messy], TextSettings())[0].split() == ["My", "parcel", "is", "late"]
    assert cleaned_texts([messy], RAW) == [messy]


@pytest.mark.parametrize(
    "text",
    ["Use List<String> when a < b", "> all of it quoted\n> like this", "Thanks,\nit works now"],
)
def test_cleaning_leaves_look_alikes_alone(text):
    assert cleaned_texts([text], TextSettings()) == [text]


def test_what_is_set_aside_is_no_top_word_and_matches_no_seed(table):
    extra = " <span>www.shop.example</span>\n> boilerplate password\n-- \nAcme Corporation"
    texts = [
        text + extra * (label == "Billing")
        for text, label in zip(table["text"], table["label"], strict=True)
    ]
    run = fit(texts)
    words = " ".join(
        top_words(prepared(texts), run.assignment.cluster[:, None] == 0, 20)[0]
    ).lower()
    assert "invoice" in words
    assert not any(word in words for word in ("span", "shop", "boilerplate", "acme"))
    assert not run.by_row(run.assignment.has_seed, False)[table["label"] == "Billing", 2].any()


def test_the_users_stop_words_are_left_out(table):
    assert (
        "custom" not in prepared(table["text"], stop_words="Customers").vocabulary.terms.to_pylist()
    )


def test_non_answers_are_whole_texts_and_repeated_ones_are_proposed():
    texts = pa.array(
        ["N/A", " n.a. ", "n/a for me", *["Nothing.", "nothing", "NOTHING!"]], pa.large_string()
    )
    assert list(is_non_answer(texts, TextSettings(non_answers=("n/a",)))) == [
        True,
        True,
        False,
        False,
        False,
        False,
    ]
    assert repeated_answers(texts, TextSettings(non_answers=("n/a",))) == {"nothing": 3}
