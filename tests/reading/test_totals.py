"""Test that a row of totals is left out and named, and that no real answer is."""

import pandas as pd
import pytest
from file_builders import make_xlsx

from sd2c_core import SD2CError
from sd2c_core.batch import ChunkedSource, sources
from sd2c_core.reading import (
    Corpus,
    CorpusView,
    ReadOptions,
    describe_total_rows,
    get_total_mask,
    get_total_rows,
    read_column,
    read_content,
)
from sd2c_core.workspace import Workspace

HEADER = ["comment", "weight", "stars"]
BODY = [[f"The wait was long on day {row}", 0.5 + row % 3, 1 + row % 5] for row in range(30)]
TOTAL = ["Total", 45, 90]


def make_file(rows, name="f.csv", header=HEADER, **csv_options):
    if name == "f.xlsx":
        return make_xlsx(Sheet=[header, *rows])
    table = pd.DataFrame(rows, columns=header)
    if name == "f.json":
        return table.to_json(orient="records").encode()
    return (
        table.to_parquet()
        if name == "f.parquet"
        else table.to_csv(index=False, **csv_options).encode()
    )


@pytest.mark.parametrize("name", ["f.csv", "f.xlsx", "f.json", "f.parquet"])
def test_a_total_is_left_out_of_the_rows_and_of_the_columns_readings(name):
    result = read_content(make_file([*BODY, TOTAL], name), name)
    corpus = Corpus.from_table(result.table)
    assert (corpus.row_mask.tolist(), result.notes) == ([True] * 30 + [False], [])
    assert '"Total | 45' in describe_total_rows(corpus.table)
    stars = read_column(corpus.table, "stars")
    assert (stars.kind, list(stars.levels.values()), stars.notes) == ("scale", [1, 2, 3, 4, 5], [])

    kept = Corpus.from_table(result.table, CorpusView(keeps_totals=True))
    assert kept.row_mask.all()
    assert read_column(kept.table, "weight").read_numbers()[-1] == 45


@pytest.mark.parametrize(
    ("foot", "expected"),
    [
        ([["GRAND TOTAL:", 45, None]], [30]),
        ([["Total (n=30)", 45.2, 3.0]], [30]),
        ([["Total", "4.5E+1", None]], [30]),
        ([["Gesamt", 45, None]], [30]),
        ([TOTAL, ["Mean", 1.5, 3], ["Source: the ward survey", None, None]], [30, 31]),
        ([["Total", 1.5, 3], ["Total", 46.5, 93]], [31]),
        ([["Total", 1.5, 3]], []),
        ([["total", None, None]], []),
        ([["Total", 400, None]], []),
        ([["A total waste of my whole day", 45, 90]], []),
        ([TOTAL, *BODY[:6]], []),
    ],
)
@pytest.mark.parametrize("csv_options", [{}, {"sep": ";", "decimal": ","}])
def test_only_a_label_beside_a_sum_makes_a_total(foot, expected, csv_options):
    table = read_content(make_file([*BODY, *foot], **csv_options), "f.csv").table
    assert (len(table), get_total_rows(table)) == (30 + len(foot), expected)


@pytest.mark.parametrize(
    "content",
    [
        "id,text\n1,Late\n2,Cold\n3,Total\n",
        "id,text,calls\n1,Late,1\n2,Cold,1\n3,Rude,1\n4,Total,3\n",
        "text,ward,w\n" + "Late,A,1\n" * 9 + "Total,B,9\n",
    ],
)
def test_an_answer_that_happens_to_hold_a_sum_is_kept(content):
    assert get_total_rows(read_content(content.encode(), "f.csv").table) == []


def test_a_footer_below_a_total_is_still_pointed_out():
    (note,) = read_content(make_file([*BODY, TOTAL]) + b"```\n", "f.csv").notes
    assert 'The last row starts with "```"' in note


@pytest.mark.parametrize("chunk_rows", [4, 30, 31, 100])
@pytest.mark.parametrize(
    ("name", "chunk_bytes"), [("f.csv", 900), ("f.csv", 10**6), ("f.parquet", 10**6)]
)
def test_each_file_of_a_batch_has_its_totals(tmp_path, monkeypatch, chunk_rows, name, chunk_bytes):
    monkeypatch.setattr(sources, "CHUNK_ROWS", chunk_rows)
    monkeypatch.setattr(sources, "CHUNK_BYTES", chunk_bytes)
    (tmp_path / name).write_bytes(make_file([*BODY, TOTAL, ["Mean", 1.5, 3]], name))
    source = ChunkedSource([tmp_path / name] * 2)
    marks = [mark for chunk in source.iter_chunks() for mark in get_total_mask(chunk)]
    assert marks == ([False] * 30 + [True] * 2) * 2
    assert "Total" not in read_column(source.read_columns(["comment"]), "comment").value_counts


def test_totals_stay_marked_in_waves_and_paragraphs(tmp_path):
    workspace = Workspace.open(tmp_path)
    rows = [["Late\n\nCold", 0.5, 1], *BODY[1:]]
    collection = workspace.add_file("May", "f.csv", make_file([*rows, TOTAL]), ReadOptions())
    with pytest.raises(SD2CError, match="no rows but those"):
        collection.add_wave(read_content(make_file([*rows, TOTAL]), "f.csv").table, "Again")
    so_far = make_file([*rows, ["Rude", 5, 5], ["Total", 50, 95]])
    collection.add_wave(read_content(so_far, "f.csv").table, "June")
    assert list(collection.table["comment"][30:]) == ["Total", "Rude", "Total"]
    assert collection.load_corpus().row_mask[30:].tolist() == [False, True, False]
    assert get_total_rows(collection.load_corpus().split_into_paragraphs().table) == [31, 33]

    earlier_view = collection.view
    collection.keep_totals(True)
    assert collection.load_corpus().row_mask.all()
    assert collection.load_corpus(earlier_view).row_mask.sum() == 31


def test_a_table_that_was_stored_without_marks_keeps_every_row(tmp_path):
    table = pd.DataFrame([*BODY, TOTAL], columns=HEADER)
    collection = Workspace.open(tmp_path).add_collection("Old", Corpus.from_table(table))
    assert collection.load_corpus().row_mask.all()
