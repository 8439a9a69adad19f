"""Draw results and write them to files. Nothing here decides what is true of the documents.

- Tables: `result_table` builds the output columns and summary sheets, and `column_guide` explains
  them. `result_file` writes them with the user's rows, helped by `plain_numbers` and the three
  `spss` files. `exports` writes any table in the format of its suffix, with `excel`, `parquet` and
  `cells`. `excel_form` writes a sheet for a person to fill in.
- Figures: `figures` has the shared Plotly style and a few charts, and `shares_figure` draws the
  shares over time. `colours` gives each cluster its own.
- The map: `map_scene` says what it shows, for the app's canvas and for `map_figure` alike.
- Slides: `layout` turns a slide of a Deck into shapes, which `slide_html` and `powerpoint` draw.
  `report` (with report.html) puts the HTML slides in one file.
"""

from typing import TYPE_CHECKING

from sd2c_core.base.lazy import export_lazily

if TYPE_CHECKING:
    from sd2c_core.reporting.colours import (
        MUTED,
        make_translucent,
        pick_cluster_colours,
        pick_seeded_colours,
    )
    from sd2c_core.reporting.excel import EXCEL_MAX_ROWS, list_excel_warnings
    from sd2c_core.reporting.excel_form import ExcelForm, render_excel_form
    from sd2c_core.reporting.exports import check_output_path, render_table_file, write_table_file
    from sd2c_core.reporting.figures import (
        build_flow_figure,
        build_heatmap_figure,
        build_loss_figure,
        build_plotly_config,
    )
    from sd2c_core.reporting.layout.slide import list_pages
    from sd2c_core.reporting.map_figure import build_map_figure
    from sd2c_core.reporting.map_scene import (
        MapColouring,
        MapScene,
        place_cluster_labels,
        place_region_labels,
        select_inside_lasso,
    )
    from sd2c_core.reporting.parquet import to_arrow_column
    from sd2c_core.reporting.powerpoint import clean_template, render_powerpoint
    from sd2c_core.reporting.report import render_html_report
    from sd2c_core.reporting.result_file import WHOLE_TABLE_SUFFIXES, ResultFile
    from sd2c_core.reporting.result_table import (
        append_output_columns,
        build_output_columns,
        build_summary_sheets,
        describe_run_caveats,
        get_cluster_top_words,
    )
    from sd2c_core.reporting.shares_figure import build_shares_figure
    from sd2c_core.reporting.slide_html import (
        render_chart_html,
        render_page_html,
        render_slide_html,
        render_table_html,
    )
    from sd2c_core.reporting.spss import SPSS_MAX_TEXT_BYTES, describe_cut_texts
from sd2c_core.reporting.colours import pick_seeded_colours

__all__ = [
    "EXCEL_MAX_ROWS",
    "MUTED",
    "SPSS_MAX_TEXT_BYTES",
    "WHOLE_TABLE_SUFFIXES",
    "ExcelForm",
    "MapColouring",
    "MapScene",
    "ResultFile",
    "append_output_columns",
    "build_flow_figure",
    "build_heatmap_figure",
    "build_loss_figure",
    "build_map_figure",
    "build_output_columns",
    "build_plotly_config",
    "build_shares_figure",
    "build_summary_sheets",
    "check_output_path",
    "clean_template",
    "describe_cut_texts",
    "describe_run_caveats",
    "get_cluster_top_words",
    "list_excel_warnings",
    "list_pages",
    "make_translucent",
    "pick_cluster_colours",
    "pick_seeded_colours",
    "place_cluster_labels",
    "place_region_labels",
    "render_chart_html",
    "render_excel_form",
    "render_html_report",
    "render_page_html",
    "render_powerpoint",
    "render_slide_html",
    "render_table_file",
    "render_table_html",
    "select_inside_lasso",
    "to_arrow_column",
    "write_table_file",
]
__getattr__ = export_lazily(
    __name__,
    {
        "colours": ["MUTED", "make_translucent", "pick_cluster_colours", "pick_seeded_colours"],
        "excel": ["EXCEL_MAX_ROWS", "list_excel_warnings"],
        "excel_form": ["ExcelForm", "render_excel_form"],
        "exports": ["check_output_path", "render_table_file", "write_table_file"],
        "figures": [
            "build_flow_figure",
            "build_heatmap_figure",
            "build_loss_figure",
            "build_plotly_config",
        ],
        "layout.slide": ["list_pages"],
        "map_figure": ["build_map_figure"],
        "map_scene": [
            "MapColouring",
            "MapScene",
            "place_cluster_labels",
            "place_region_labels",
            "select_inside_lasso",
        ],
        "parquet": ["to_arrow_column"],
        "powerpoint": ["clean_template", "render_powerpoint"],
        "report": ["render_html_report"],
        "result_file": ["WHOLE_TABLE_SUFFIXES", "ResultFile"],
        "result_table": [
            "append_output_columns",
            "build_output_columns",
            "build_summary_sheets",
            "describe_run_caveats",
            "get_cluster_top_words",
        ],
        "shares_figure": ["build_shares_figure"],
        "slide_html": [
            "render_chart_html",
            "render_page_html",
            "render_slide_html",
            "render_table_html",
        ],
        "spss": ["SPSS_MAX_TEXT_BYTES", "describe_cut_texts"],
    },
)
