"""Test that a small file whose repeated cells hold too much text is refused before it is read."""

import io
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from file_builders import make_workbook, make_zip, save_to_bytes

from sd2c_core import SD2CError
from sd2c_core.reading import limits, read_content

CELL = "long words " * 2900


def make_shared_xlsx(n_rows):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        book.add_worksheet().write_column(0, 0, ["text", *[CELL] * n_rows])
    return content.getvalue()


def make_merged_xlsx(n_rows):
    book = make_workbook(Sheet=[["id", "text"], [1, CELL], *([2] for _ in range(n_rows - 1))])
    book["Sheet"].merge_cells(f"B2:B{n_rows + 1}")
    return save_to_bytes(book)


def make_ods(n_rows):
    def make_row(text, repeats):
        paragraph = f"<text:p>{text}</text:p>"
        cell = f'<table:table-cell office:value-type="string">{paragraph}</table:table-cell>'
        return f'<table:table-row table:number-rows-repeated="{repeats}">{cell}</table:table-row>'

    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    table = (
        f'<table:table table:name="S">{make_row("text", 1)}{make_row(CELL, n_rows)}</table:table>'
    )
    return make_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}>{table}</office:document-content>",
        }
    )


def make_parquet(n_rows):
    content = io.BytesIO()
    column = pa.DictionaryArray.from_arrays([0] * n_rows, [CELL])
    pq.write_table(pa.table({"text": column}), content, store_schema=False)
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("f.xlsx", make_shared_xlsx),
        ("f.xlsx", make_merged_xlsx),
        ("f.ods", make_ods),
        ("f.parquet", make_parquet),
    ],
)
def test_a_repeated_cell_counts_every_time(monkeypatch, name, make):
    monkeypatch.setattr(limits, "TEXT_BYTES_AT_ANY_RATIO", 10**6)
    monkeypatch.setattr(limits, "MAX_UNPACKED_RATIO", 1)
    assert list(read_content(make(30), name).table["text"]) == [CELL] * 30
    with pytest.raises(SD2CError, match="more than 1,000,000 bytes of text in its cells"):
        read_content(make(33), name)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It needs a limit on the address space.")
def test_gigabytes_of_text_are_refused_before_the_memory_is_taken(tmp_path):
    (tmp_path / "f.xlsx").write_bytes(make_shared_xlsx(200_000))
    (tmp_path / "f.ods").write_bytes(make_ods(200_000))
    (tmp_path / "f.parquet").write_bytes(make_parquet(200_000))
    script = """
import pathlib, sys
from sd2c_core import SD2CError
from sd2c_core.reading import read_path
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        read_path(path)
    except SD2CError as error:
        print(error)
"""
    limited = ["sh", "-c", 'ulimit -v 4000000 && exec "$@"', "sh"]
    command = [*limited, sys.executable, "-c", script, tmp_path]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert output.count("bytes of text in its cells, which is the limit") == 3
