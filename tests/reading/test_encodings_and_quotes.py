"""Test encodings, stray characters and stray quotation marks."""

import pytest

from sd2c_core import SD2CError
from sd2c_core.base.settings import TextSettings
from sd2c_core.reading.files import read_content
from sd2c_core.reading.options import ReadOptions
from sd2c_core.text.cleaner import clean_texts

FRENCH = "Le café était déjà froid et la crème brûlée très chère"
TURKISH = "Yemekler çok soğuktu ve garson siparişimizi yanlış getirdi"


@pytest.mark.parametrize(
    ("text", "encoding"), [(FRENCH, "mac-roman"), (FRENCH, "cp1252"), (TURKISH, "cp1254")]
)
def test_a_guessed_encoding_gets_a_warning_and_can_be_changed(text, encoding):
    content = ("id,text\n" + f"1,{text}\n" * 5).encode(encoding)
    guessed = read_content(content, "f.csv")
    assert f"guessed: {guessed.options_used.encoding} gives" in guessed.notes[0]
    assert guessed.notes[0].kind == "guessed encoding"
    requested = read_content(content, "f.csv", ReadOptions(encoding=encoding))
    assert (requested.table["text"][0], requested.notes) == (text, [])


def test_one_bad_byte_is_never_read_without_a_word():
    content = ("id,text\n" + f"1,{FRENCH}\n" * 5).encode() + b"2,bad \xff here\n"
    try:
        message = read_content(content, "f.csv").notes[0]
    except SD2CError as error:
        message = str(error)
    assert "UTF-8" in message
    requested = read_content(content, "f.csv", ReadOptions(encoding="utf-8"))
    assert requested.table["text"][0] == FRENCH
    assert "1 character that utf-8 cannot read, first on line 7" in requested.notes[0]


def test_an_unknown_encoding_is_refused():
    with pytest.raises(SD2CError, match='"klingon" is no encoding'):
        read_content(b"text\nhello\n", "f.csv", ReadOptions(encoding="klingon"))


def test_a_nul_is_dropped():
    content = b"id,text\n" + b"1,the parcel was very late\n" * 20 + b"2,no\0thing came\n"
    assert read_content(content, "f.csv").table["text"].iloc[-1] == "nothing came"


@pytest.mark.parametrize(("name", "delimiter"), [("f.tsv", "\t"), ("f.csv", ",")])
def test_a_writers_quotation_mark_swallows_no_row(name, delimiter):
    texts = ['"Great they said', "It was not", 'The 24" screen', '"Fine" I suppose', "Done"]
    lines = [
        f"id{delimiter}text",
        *(f"{index}{delimiter}{text}" for index, text in enumerate(texts)),
    ]
    assert list(read_content("\n".join(lines).encode(), name).table["text"]) == texts


def test_deeply_nested_markup_is_refused_as_a_file_and_read_as_a_cell():
    deep = "<div>" * 50_000 + "hello"
    with pytest.raises(SD2CError, match="levels of nesting"):
        read_content(deep.encode(), "f.html")
    assert clean_texts([deep], TextSettings()) == ["hello"]


@pytest.mark.parametrize("control", ["\v", "\f", "\x1b", "\x1a", "\x07"])
@pytest.mark.parametrize("text", ["The wait was long", FRENCH])
def test_a_control_character_does_not_make_utf_8_a_guess(control, text):
    content = "id,text\n" + f"1,{text}\n" * 20 + f"2,{text}{control}Second line\n" * 3
    result = read_content(content.encode(), "f.csv")
    assert (result.options_used.encoding, result.notes, len(result.table)) == ("utf-8", [], 23)
