import datetime as dt
import io
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sd2c_core.reading.files import read_content
from sd2c_core.reporting.exports import OUTPUT_SUFFIXES, render_table_file, write_table_file
from sd2c_core.reporting.result_table import append_output_columns
from sd2c_core.workspace.storage.tables import load_table, save_table

AWKWARD_CELLS = [
    "",
    "NA",
    "null",
    "007",
    "1e5",
    "-5",
    "12345678901234567890",
    'a "b", c; d',
    "two\nlines",
    " é😀 ",
    "<r>x</r>",
    "_x0041_",
    "a\tb",
]
cells = st.sampled_from(AWKWARD_CELLS) | st.text("ab1 ,;\"'\né", max_size=6)


@pytest.mark.slow
@pytest.mark.parametrize("output_suffix", OUTPUT_SUFFIXES)
@given(
    rows=st.lists(st.tuples(cells, cells), min_size=1, max_size=5),
    input_suffix=st.sampled_from(OUTPUT_SUFFIXES),
)
def test_any_table_keeps_its_rows_order_and_values(rows, input_suffix, output_suffix, tmp_path):
    original = pd.DataFrame(
        [(f"r{index}", *row) for index, row in enumerate(rows)],
        columns=["id", "text", "note"],
        dtype=str,
    )
    table = read_content(
        render_table_file(original, f"in{input_suffix}"), f"in{input_suffix}"
    ).table
    save_table(table, tmp_path / "stored.parquet")
    exported = append_output_columns(
        load_table(tmp_path / "stored.parquet"), pd.DataFrame({"cluster": ["A"] * len(table)})
    )
    reread = read_content(
        render_table_file(exported, f"out{output_suffix}"), f"out{output_suffix}"
    ).table
    assert list(reread.columns) == ["id", "text", "note", "cluster"]
    assert (
        reread[original.columns].astype(object).fillna("").to_numpy().tolist()
        == original.to_numpy().tolist()
    )


def test_typed_cells_keep_their_types(tmp_path):
    values = [7, 1.5, True, "007", dt.datetime(2024, 2, 13, 9, 30), dt.date(2024, 2, 13), None]
    table = pd.DataFrame({"id": range(7), "mixed": pd.Series(values, dtype=object)})
    save_table(
        read_content(render_table_file(table, "f.xlsx"), "f.xlsx").table, tmp_path / "t.parquet"
    )
    stored = load_table(tmp_path / "t.parquet")
    assert [(value, type(value)) for value in stored["mixed"]] == [
        (value, type(value)) for value in values
    ]
    assert "as text" in write_table_file([stored], tmp_path / "out.parquet")[0]


def test_long_ids_with_gaps_stay_exact():
    source, content = pa.table({"id": [2**62 + 1, None], "text": ["a", "b"]}), io.BytesIO()
    pq.write_table(source, content)
    table = read_content(content.getvalue(), "f.parquet").table
    assert pq.read_table(io.BytesIO(render_table_file(table, "f.parquet"))).equals(source)
    assert str(2**62 + 1) in render_table_file(table, "f.csv").decode()
    assert read_content(render_table_file(table, "f.xlsx"), "f.xlsx").table["id"][0] == str(
        2**62 + 1
    )


def test_only_csv_cells_get_an_apostrophe_and_a_warning_counts_them(tmp_path):
    table = pd.DataFrame({"text": ["- too slow", "=)", "-5", "fine"]})
    (warning,) = write_table_file([table], tmp_path / "f.csv")
    assert "apostrophe was put before 2 cells" in warning
    assert write_table_file([table], tmp_path / "f.xlsx") == []
    assert write_table_file([table[2:]], tmp_path / "f.csv") == []


def test_no_cell_becomes_a_formula():
    texts = ["=SUM(A1)", "+cmd", "-2+3", "@x", "{=1}", "http://example.org", "-5", "café"]
    table = pd.DataFrame({"=head": texts})
    csv = render_table_file(table, "f.csv")
    assert csv.startswith(b"\xef\xbb\xbf")
    assert csv.decode("utf-8-sig").split() == [
        "'=head",
        "'=SUM(A1)",
        "'+cmd",
        "'-2+3",
        "'@x",
        *texts[4:],
    ]
    column = openpyxl.load_workbook(io.BytesIO(render_table_file(table, "f.xlsx"))).active["A"]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in column] == [
        (text, "s", None) for text in ["=head", *texts]
    ]
    assert (
        list(pd.read_parquet(io.BytesIO(render_table_file(table, "f.parquet")))["=head"]) == texts
    )


def test_excel_has_a_summary_and_a_codebook_and_says_what_it_cut(sd2c, table):
    pd.concat([table, table[:1].assign(text="invoice " * 100_000)]).to_csv(
        "tickets.csv", index=False
    )
    outcome = sd2c("fit tickets.csv --seeds seeds.txt --output out.xlsx --set steps=40")
    sheets = pd.read_excel(Path("out.xlsx"), sheet_name=None)
    assert "cuts 1 cell" in outcome.err
    assert len(sheets["Documents"]["text"].iloc[-1]) == 32_767
    assert (
        sheets["Summary"].set_index("cluster")["documents"].to_dict()
        == sheets["Documents"]["cluster"].value_counts().to_dict()
    )
    assert list(sheets["Codebook"]["seed words"])[0] == "invoice, refund"
