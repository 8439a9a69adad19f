"""Read the user's files: their texts, their seed words and their labels.

- `files` turns any supported file into a table. It hands each format to `delimited`,
  `spreadsheets`, `json_records`, `spss_stata`, `document_files`, `pdf` or `folders`, helped by
  `encodings`, `headers` and `grids`. `options` and `notes` say how a file was read, and `limits`
  and `sd2c_zips` refuse the wrong ones. `variables` keeps an SPSS file's own labels for export.
- `pdf` finds a PDF's paragraphs with the `pdf_*` modules, and `paragraphs` those of plain text.
  Both use `line_cues`.
- `survey_headers` knows the survey tools' headers. `totals` finds the rows that only add up the
  others, and `total_marks` keeps them marked. `repeated_text` measures a packed file for `limits`.
- `corpus` chooses the text columns and the rows of a table, and `dates` parses a column of dates.
- `columns` gives each column its one reading, which `column_options` corrects. `column_kinds` finds
  it, with `numbers`, `scales`, `several_choices`, `missing_values` and `spellings`. `row_matching`
  finds the rows that hold a value.
- `codebook` reads seeds (cluster keywords) from a file, and `pasted_codebook` from a pasted text.
  The `codebook_*` modules work out a table's layout for both, and turn its rows into clusters.
  `imported_labels` reads labels that were given elsewhere.
- `demo` loads the built-in example.
"""

from sd2c_core.reading.codebook import (
    make_codebook_table,
    read_codebook,
    read_seeds,
    read_seeds_content,
)
from sd2c_core.reading.column_kinds import MAX_GROUPS
from sd2c_core.reading.column_options import (
    KIND_NAMES,
    ColumnKind,
    ColumnOptions,
    attach_column_options,
    get_column_options,
)
from sd2c_core.reading.column_summary import describe_column
from sd2c_core.reading.columns import Column, read_column
from sd2c_core.reading.corpus import (
    Corpus,
    CorpusView,
    column_to_text,
    find_column,
    find_guessed_column,
    make_unused_column_name,
)
from sd2c_core.reading.date_texts import DATE_ORDERS, DateOrder
from sd2c_core.reading.dates import ParsedDates, is_date_column, parse_dates
from sd2c_core.reading.delimited import DELIMITED_SUFFIXES, parse_delimited_rows
from sd2c_core.reading.demo import DEMO_NAME, DEMO_SEEDS, load_demo_table
from sd2c_core.reading.document_files import DOCUMENT_SUFFIXES
from sd2c_core.reading.encodings import ENCODINGS, detect_encoding, make_encoding_notes
from sd2c_core.reading.files import (
    GRID_SUFFIXES,
    JSON_LINES_SUFFIXES,
    PARQUET_SUFFIXES,
    TABLE_SUFFIXES,
    TEXTUAL_SUFFIXES,
    NoRowsError,
    arrow_to_table,
    count_unpacked_bytes,
    lines_to_table,
    read_content,
    read_file_bytes,
    read_path,
)
from sd2c_core.reading.grids import Grid
from sd2c_core.reading.imported_labels import (
    ID_COLUMN,
    MAX_SKIPPED_SHARE,
    NONE_COLUMN,
    ImportedLabels,
    format_document_id,
    index_clusters_by_name,
    read_audit_labels,
    read_training_labels,
)
from sd2c_core.reading.json_records import parse_json_lines, records_to_table
from sd2c_core.reading.options import ReadOptions, ReadResult
from sd2c_core.reading.pasted_codebook import read_pasted_codebook
from sd2c_core.reading.row_matching import check_row_choice, match_rows, resolve_row_choice
from sd2c_core.reading.sd2c_zips import (
    identify_sd2c_folder,
    is_litter,
    list_unwrapped_members,
    refuse_sd2c_folder,
    refuse_sd2c_zip,
    unwrap_folder,
)
from sd2c_core.reading.spellings import make_natural_sort_key
from sd2c_core.reading.spreadsheets import EXCEL_SUFFIXES, Workbook
from sd2c_core.reading.total_marks import get_total_mask, get_total_rows, mark_total_rows, take_rows
from sd2c_core.reading.totals import (
    FOOT_ROWS,
    describe_possible_footer,
    describe_skipped_totals,
    describe_total_rows,
    find_total_rows,
)
from sd2c_core.reading.variables import SOURCE_VARIABLES, SourceVariable, get_source_variables

__all__ = [
    "DATE_ORDERS",
    "DELIMITED_SUFFIXES",
    "DEMO_NAME",
    "DEMO_SEEDS",
    "DOCUMENT_SUFFIXES",
    "ENCODINGS",
    "EXCEL_SUFFIXES",
    "FOOT_ROWS",
    "GRID_SUFFIXES",
    "ID_COLUMN",
    "JSON_LINES_SUFFIXES",
    "KIND_NAMES",
    "MAX_GROUPS",
    "MAX_SKIPPED_SHARE",
    "NONE_COLUMN",
    "PARQUET_SUFFIXES",
    "SOURCE_VARIABLES",
    "TABLE_SUFFIXES",
    "TEXTUAL_SUFFIXES",
    "Column",
    "ColumnKind",
    "ColumnOptions",
    "Corpus",
    "CorpusView",
    "DateOrder",
    "Grid",
    "ImportedLabels",
    "NoRowsError",
    "ParsedDates",
    "ReadOptions",
    "ReadResult",
    "SourceVariable",
    "Workbook",
    "arrow_to_table",
    "attach_column_options",
    "check_row_choice",
    "column_to_text",
    "count_unpacked_bytes",
    "describe_column",
    "describe_possible_footer",
    "describe_skipped_totals",
    "describe_total_rows",
    "detect_encoding",
    "find_column",
    "find_guessed_column",
    "find_total_rows",
    "format_document_id",
    "get_column_options",
    "get_source_variables",
    "get_total_mask",
    "get_total_rows",
    "identify_sd2c_folder",
    "index_clusters_by_name",
    "is_date_column",
    "is_litter",
    "lines_to_table",
    "list_unwrapped_members",
    "load_demo_table",
    "make_codebook_table",
    "make_encoding_notes",
    "make_natural_sort_key",
    "make_unused_column_name",
    "mark_total_rows",
    "match_rows",
    "parse_dates",
    "parse_delimited_rows",
    "parse_json_lines",
    "read_audit_labels",
    "read_codebook",
    "read_column",
    "read_content",
    "read_file_bytes",
    "read_pasted_codebook",
    "read_path",
    "read_seeds",
    "read_seeds_content",
    "read_training_labels",
    "records_to_table",
    "refuse_sd2c_folder",
    "refuse_sd2c_zip",
    "resolve_row_choice",
    "take_rows",
    "unwrap_folder",
]
