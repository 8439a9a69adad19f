"""Test that each kind of file gives the right table, or a clear error."""

import io
import json

import docx
import pandas as pd
import pytest
from file_builders import make_xlsx, make_zip

from sd2c_core import SD2CError
from sd2c_core.reading import limits
from sd2c_core.reading.corpus import Corpus, CorpusView
from sd2c_core.reading.demo import load_demo_table
from sd2c_core.reading.files import read_content, read_path
from sd2c_core.reading.options import ReadOptions

ROWS = [
    ["id", "comment", "code"],
    ["007", "Café was “great”, really", "NA"],
    ["008", "Two\nlines; here", "1e5"],
    ["12345678901234567890", "It’s £5 for a naïve pâté", "null"],
]
CLEAN = pd.DataFrame(ROWS[1:], columns=ROWS[0], dtype=str)
CSV = CLEAN.to_csv(index=False)
PDF = b"""%PDF-1.1
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj 2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length 37>>stream
BT /F 12 Tf 9 9 Td (from a pdf) Tj ET
endstream endobj trailer<</Root 1 0 R>>"""


SAVED_FILES = {
    **{
        f"{encoding}.csv": CSV.encode(encoding)
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")
    },
    "semicolons.CSV": CLEAN.to_csv(index=False, sep=";").encode(),
    "tabs.tsv": CLEAN.to_csv(index=False, sep="\t").encode(),
    "tabs.txt": CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "told.csv": b"sep=|\n" + CLEAN.to_csv(index=False, sep="|").encode(),
    "crlf.csv": CLEAN.to_csv(index=False, lineterminator="\r\n").encode(),
    "title.csv": f"Survey export\n\n{CSV}".encode(),
    "padded-title.csv": f"Survey export,,\nMarch,,\n,,\n{CSV}".encode(),
    "title-with-comma.csv": f"Exported Monday, 3 March\n\n{CSV}".encode(),
    "blank-rows.csv": ("\n" + CSV.replace("\n008", "\n\n,,\n008") + "\n,,\n").encode(),
    "records.json": json.dumps({"count": 3, "data": CLEAN.to_dict("records")}).encode(),
    "lines.jsonl": CLEAN.to_json(orient="records", lines=True).encode("utf-8-sig") + b"\n",
    "title.xlsx": make_xlsx(
        Notes=[["Read me"]], Data=[["Survey export"], [], *ROWS[:2], [], *ROWS[2:]]
    ),
}


@pytest.mark.parametrize("name", SAVED_FILES)
def test_a_file_as_people_save_it_reads_as_the_clean_one(name):
    table = read_content(SAVED_FILES[name], name).table
    assert [list(table.columns), *table.to_numpy().tolist()] == ROWS
    assert Corpus.from_table(table).view.text_columns == ("comment",)


def test_repeated_and_missing_headers_lose_no_column():
    result = read_content(b"text,text,,\na b,c d,1,\n", "f.csv")
    assert list(result.table.columns) == ["text", "text (2)", "Column 3"]
    assert '"text (2)"' in result.notes[0]


@pytest.mark.parametrize(
    "content",
    [
        b"1,The parcel came very late\n2,My invoice was plain wrong\n",
        b"The parcel came very late\nSo did mine\n",
    ],
)
def test_a_file_without_a_header_keeps_its_first_row(content):
    assert len(read_content(content, "f.csv").table) == 2


def test_one_column_keeps_its_empty_answers_and_its_commas():
    table = read_content(
        b'text\nlate; again\n\n"wrong, sadly"\nfine, thanks\nok\ngood\n', "f.csv"
    ).table
    assert list(table["text"]) == ["late; again", "", "wrong, sadly", "fine, thanks", "ok", "good"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("f.csv", b"id,text\n", "no rows"),
        ("f.csv", b"id,text\n1,a\n2,b\n3,c,d\n4,e\n", "Row 4.*3 cells"),
        ("f.csv", b'id,text\nx,"never closed\ny,b\nz,c\n', "quot"),
        ("f.csv", bytes(range(256)) * 9, "not text"),
        ("f.jsonl", b'{"a": 1}\n{oops', "Line 2"),
        ("f.json", b'{"a": [{}], "b": [{}]}', "several lists"),
        ("f.json", b"[" * 100 + b"]" * 100, "nesting"),
        ("f.json", b"[" * 10**5 + b"]" * 10**5, "more than 64 levels of nesting"),
        ("f.jsonl", b"[" * 10**5 + b"]" * 10**5, "more than 64 levels of nesting"),
        ("f.zip", make_zip({"a.png": "x"}), "no document"),
        ("f.zip", make_zip({"d/" * 40 + "a.txt": "x"}), "levels of folders"),
        ("f.exe", b"x", "not a kind of file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_names_the_cause(name, content, message):
    with pytest.raises(SD2CError, match=message):
        read_content(content, name)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bomb.zip", "bomb.xlsx", "bomb.docx"])
def test_an_archive_that_unpacks_to_too_much_is_refused_unopened(name):
    with pytest.raises(SD2CError, match="when unpacked"):
        read_content(make_zip({"a.txt": bytes(110_000_000)}), name)


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_ROWS", "MAX_COLUMNS"])
def test_limits_are_enforced(limit, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, limit, 2)
    (tmp_path / "f.csv").write_text(CSV, "utf-8")
    with pytest.raises(SD2CError, match="more than 2 "):
        read_path(tmp_path / "f.csv")


def test_a_sheet_can_be_chosen():
    content = make_xlsx(Long=ROWS, Short=[["text"], ["hello"]])
    assert list(read_content(content, "f.xlsx", ReadOptions(sheet="short")).table["text"]) == [
        "hello"
    ]
    with pytest.raises(SD2CError, match='"Long", "Short"'):
        read_content(content, "f.xlsx", ReadOptions(sheet="Third"))


def test_a_folder_and_its_zip_give_one_row_a_file(tmp_path):
    word, content = docx.Document(), io.BytesIO()
    word.add_paragraph("from word")
    word.save(content)
    files = {
        "a.txt": "plain é".encode("cp1252"),
        "b.md": b"# marked",
        "c.html": b"<p>from</p><p>html</p><script>x()</script>",
        "d.docx": content.getvalue(),
        "e.pdf": PDF,
        "f.pdf": b"broken",
        "g.png": b"",
        ".hidden.txt": b"x",
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    for result in (read_path(tmp_path), read_content(make_zip(files), "all.zip")):
        assert [" ".join(text.split()) for text in result.table["text"]] == [
            "plain é",
            "# marked",
            "from html",
            "from word",
            "from a pdf",
            "",
        ]
        assert "f.pdf" in result.notes[-2] and "g.png" in result.notes[-1]


def test_a_text_file_has_one_document_a_line():
    assert list(read_content(b"one, two\r\n\r\nthree\r\n", "f.txt").table["text"]) == [
        "one, two",
        "three",
    ]


def test_columns_are_joined_and_paragraphs_keep_their_source_row():
    table = pd.DataFrame({"Title": ["A", None], "Body": ["one\n\ntwo\nlines", "three"]})
    assert Corpus.from_table(table, CorpusView(("title", "BODY"))).texts[0].as_py().split() == [
        "A",
        ".",
        "one",
        "two",
        "lines",
    ]
    split = Corpus.from_table(table, CorpusView(("Body",))).split_into_paragraphs().table
    assert split[["Body", "source_row"]].to_numpy().tolist() == [
        ["one", 1],
        ["two\nlines", 1],
        ["three", 2],
    ]


def test_the_demo_has_its_paragraphs_without_stage_directions():
    table = load_demo_table()
    assert (len(table), table["year"].min()) == (6688, 1946)
    assert not table["text"].str.contains("[Laughter]", regex=False).any()
