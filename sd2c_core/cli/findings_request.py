"""Declare the options of `sd2c fit` that ask for findings, and deliver those findings.

*Findings* are what follows from the clusters: differences between groups, changes over time, and
associations with a rating. They go into an HTML report, slides or Excel sheets, or are printed. A
ReportEvidence computes them for one run (a trained clustering). Imports are inside the functions to
keep --help instant.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sd2c_core.base.errors import SD2CError, explain_errors
from sd2c_core.cli.options import PATH, combine_options
from sd2c_core.cli.terminal import print_result, print_warnings

if TYPE_CHECKING:
    import pandas as pd

    from sd2c_core.base.arrays import Array
    from sd2c_core.counting import Survey
    from sd2c_core.findings import ReportEvidence, ReportOptions

_CAPTION_COLUMNS = ("counted", "about")
"""In a table of findings, these columns say the same on every row."""

FINDINGS_OPTIONS = combine_options(
    click.option("--report", type=PATH, metavar="FILE.html", help="Write the offline report."),
    click.option("--slides", type=PATH, metavar="FILE.pptx", help="Write the findings as slides."),
    click.option(
        "--template", type=PATH, metavar="FILE.pptx", help="The slides' PowerPoint template."
    ),
    click.option(
        "--report-without-text", is_flag=True, help="Leave all document text out of both."
    ),
    click.option(
        "--by",
        multiple=True,
        metavar="COLUMN",
        help="Compare its groups, or its dates; can be repeated.",
    ),
    click.option("--constant-mix", metavar="COLUMN", help="Hold its groups constant over time."),
    click.option("--weight-column", default="", metavar="NAME", help="Weights for every share."),
    click.option("--respondent-column", default="", metavar="NAME", help="Shares count people."),
    click.option("--include-non-answers", is_flag=True, help="Shares are of the non-answers too."),
    click.option("--rating-column", metavar="NAME", help="Rank the clusters by this rating."),
    click.option("--rating-best", default="", metavar="VALUE", help="Default: the highest."),
    click.option(
        "--rating-skip",
        multiple=True,
        metavar="VALUE",
        help="A code for don't know; can be repeated.",
    ),
)


@dataclass(frozen=True)
class FindingsRequest:
    """A FindingsRequest holds which findings the command line asks for, and where they go."""

    report_path: Path | None
    slides_path: Path | None
    template_path: Path | None
    includes_text: bool
    """Whether the report and the slides may hold the documents' text."""
    survey: "Survey"
    """The base of the shares, and the columns of weights and of respondents."""
    report_options: "ReportOptions"
    """The columns to break the clusters down by, and the rating."""

    @classmethod
    def from_options(cls, options: dict[str, Any]) -> "FindingsRequest":
        """Parse the values of FINDINGS_OPTIONS, raising SD2CError if they do not fit together."""
        from sd2c_core.counting import Survey
        from sd2c_core.findings import Rating, ReportOptions

        rating = Rating(
            column=options["rating_column"],
            best=options["rating_best"],
            skip=options["rating_skip"],
        )
        if (rating.best or rating.skip) and not rating.column:
            raise SD2CError("--rating-best and --rating-skip need --rating-column.")
        slides_path = options["slides"]
        if slides_path and slides_path.suffix.lower() != ".pptx":
            raise SD2CError(f'The slides "{slides_path.name}" must end in .pptx.')
        if options["template"] and not slides_path:
            raise SD2CError("--template needs --slides.")
        return cls(
            report_path=options["report"],
            slides_path=slides_path,
            template_path=options["template"],
            includes_text=not options["report_without_text"],
            survey=Survey(
                weight=options["weight_column"],
                respondent=options["respondent_column"],
                includes_non_answers=options["include_non_answers"],
            ),
            report_options=ReportOptions(
                columns=options["by"] or None,
                mix=options["constant_mix"],
                rating=rating if rating.column else None,
            ),
        )

    @property
    def has_files(self) -> bool:
        """Return whether a report or slides are to be written."""
        return bool(self.report_path or self.slides_path)

    def read_template(self) -> bytes | None:
        """Return the PowerPoint template, if one is named; raise SD2CError if it cannot serve."""
        if self.template_path is None:
            return None
        from sd2c_core.reporting import clean_template

        with explain_errors(f'The template "{self.template_path}" could not be read', OSError):
            return clean_template(self.template_path.read_bytes(), self.template_path.name)

    def resolve_columns(self, table: "pd.DataFrame", counted_rows: "Array") -> "FindingsRequest":
        """Return a copy whose --by columns are spelled as in the table.

        The weights of the `counted_rows` (a mask) and the rating are read too, only so that a
        mistake in them raises SD2CError before any long work.
        """
        from sd2c_core.counting import SurveyDesign
        from sd2c_core.reading import find_column, read_column

        SurveyDesign.from_table(self.survey, table, counted_rows)
        if self.report_options.rating:
            self.report_options.rating.read_points(table)
        columns: tuple[str, ...] | None
        if self.report_options.columns:
            columns = tuple(find_column(table, name) for name in self.report_options.columns)
            for column in (read_column(table, name) for name in columns):
                if column.kind == "number" and column.decimal_question:
                    raise SD2CError(column.decimal_question)
        else:
            # Without --by, a report picks its own columns (None), and nothing else gets any.
            columns = None if self.has_files else ()
        mix = self.report_options.mix and find_column(table, self.report_options.mix)
        return replace(self, report_options=replace(self.report_options, columns=columns, mix=mix))

    def write_files(self, evidence: "ReportEvidence") -> None:
        """Write the report and the slides, whichever were asked for."""
        from sd2c_core.base.atomic import write_atomically
        from sd2c_core.findings import Deck

        deck = Deck(evidence, text_policy="all" if self.includes_text else "none")
        if self.report_path:
            from sd2c_core.reporting import render_html_report

            with write_atomically(self.report_path) as draft:
                draft.write_text(render_html_report(deck), "utf-8")
        if self.slides_path:
            from sd2c_core.reporting import render_powerpoint

            with write_atomically(self.slides_path) as draft:
                draft.write_bytes(render_powerpoint(deck, self.read_template()))


def print_findings_tables(tables: "dict[str, pd.DataFrame]") -> None:
    """Print each table under its title, with any caption column printed once above it."""
    for title, table in tables.items():
        caption_columns = [name for name in _CAPTION_COLUMNS if name in table]
        captions = [table[name].iloc[0] for name in caption_columns] if len(table) else []
        # A warning is too long for a column, and `print_findings_warnings` prints it.
        body = table.drop(columns=[*caption_columns, "warning"], errors="ignore")
        text = body.to_string(index=False, float_format="{:.3f}".format)
        print_result("\n".join(["", title, *captions, text]))


def print_findings_warnings(evidence: "ReportEvidence") -> None:
    """Print the caveats on the rating's analysis and on each comparison of groups or times."""
    print_warnings([*evidence.column_notes, *evidence.column_questions])
    print_warnings(filter(None, (crosstab.reading_warning for crosstab in evidence.crosstabs)))
    drivers = evidence.drivers
    if isinstance(drivers, SD2CError):
        print_warnings([str(drivers)])
    elif drivers:
        print_warnings(drivers.notes)
    for column in evidence.breakdown_columns:
        if column in evidence.date_columns:
            print_warnings(evidence.list_timeline_warnings(evidence.build_timeline(column)))
