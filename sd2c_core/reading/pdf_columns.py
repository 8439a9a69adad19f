"""Find the columns of a PDF, and how far to the right the lines of each could have gone."""

from dataclasses import dataclass
from itertools import pairwise

from sd2c_core.reading.line_cues import ends_sentence, reads_on
from sd2c_core.reading.pdf_lines import PdfLine

# These are in ems, that is, in units of the font's size.
_MAX_INDENT = 8
_MIN_COLUMN_WIDTH = 10
_MAX_COLUMN_GAP = 4
_MAX_CELL_HEIGHT = 12
_FLUSH_DISTANCE = 0.15
_SPACE_WIDTH = 0.35

_MIN_FLUSH_LINES = 3
_MIN_FLUSH_SHARE = 0.8
_MAX_BOTTOM_TO_TOP_MARGIN = 2


@dataclass(frozen=True, eq=False)
class Column:
    """A Column is a run of lines down one page. A page of plain text is a single column."""

    left: float
    right: float
    margin: float
    """The place at which its lines are wrapped."""
    is_justified: bool
    room_below: float
    """How much further down the page the text could have gone."""

    def is_full(self, line: PdfLine, next_line: PdfLine) -> bool:
        """Return whether a line of this column could have been wrapped before the next one."""
        if self.is_justified and not reads_on(line.text, next_line.text):
            return self.margin - line.right < line.size / 2
        return _leaves_no_room(line, next_line, self.margin)


def find_columns(lines: list[PdfLine]) -> dict[PdfLine, Column]:
    """Return the column of each line."""
    runs = _split_into_runs(lines)
    next_runs = [
        next_run if next_run and next_run[0].page == run[0].page else []
        for run, next_run in zip(runs, [*runs[1:], []], strict=True)
    ]
    own_margins = [_find_margin(*pair) for pair in zip(runs, next_runs, strict=True)]
    # A short page shows no margin, and so takes that of the runs which start where it does.
    margin_by_left = {
        round(_find_left(run)): margin
        for run, margin in zip(runs, own_margins, strict=True)
        if margin is not None
    }
    page_left = _find_left(lines)
    top_margin = min(line.baseline for line in lines)
    smallest_room = min(line.page_height - line.baseline for line in lines)
    bottom_margin = min(smallest_room, _MAX_BOTTOM_TO_TOP_MARGIN * top_margin)

    columns = {}
    for run, next_run, margin in zip(runs, next_runs, own_margins, strict=True):
        first, left, right = run[0], _find_left(run), max(line.right for line in run)
        if margin is None:
            reach = _MAX_INDENT * first.size
            near = [margin for start, margin in margin_by_left.items() if abs(start - left) < reach]
            margin = max(right, max(near, default=first.page_width - page_left))
        bottom = next_run[-1].baseline if next_run else first.page_height - bottom_margin
        room_below = bottom - run[-1].baseline
        column = Column(left, right, margin, _is_justified(run, margin), room_below)
        columns.update(dict.fromkeys(run, column))
    return columns


def is_next_cell(line: PdfLine, next_line: PdfLine, columns: dict[PdfLine, Column]) -> bool:
    """Return whether the text moves between an answer and, say, its id in one row of a table."""
    rise = (line.baseline - next_line.baseline) / line.size
    is_beside = line.page == next_line.page and -1 / 2 < rise < _MAX_CELL_HEIGHT
    widths = [columns[each].right - columns[each].left for each in (line, next_line)]
    return is_beside and min(widths) < _MIN_COLUMN_WIDTH * line.size


def _find_left(lines: list[PdfLine]) -> float:
    return min(line.left for line in lines)


def _split_into_runs(lines: list[PdfLine]) -> list[list[PdfLine]]:
    """Split the lines where the page ends, and where columns start, change and end."""
    runs = [[lines[0]]]
    is_later_column = False
    for line, next_line in pairwise(lines):
        if next_line.page != line.page:
            is_later_column = False
        elif next_line.baseline < line.baseline + line.size / 2:
            # What stands above both columns, such as a title, belongs to neither.
            above = [each for each in runs[-1] if each.baseline < next_line.baseline - each.size]
            spans_columns = any(each.right > next_line.left for each in above)
            if spans_columns and len(above) < len(runs[-1]):
                runs[-1:] = [above, runs[-1][len(above) :]]
            is_later_column = True
        elif is_later_column and next_line.left < runs[-1][0].left - _MAX_INDENT * line.size:
            is_later_column = False
        else:
            runs[-1].append(next_line)
            continue
        runs.append([next_line])
    return runs


def _find_margin(run: list[PdfLine], next_run: list[PdfLine]) -> float | None:
    """Return a run's right margin, if its wrapped lines or the next column on its page show it.

    The longest of some short answers is no sign of a margin, even if they have no full stops.
    """
    first = run[0]
    # A line of one word, such as a link, can stick out of its column.
    with_spaces = [line for line in run if " " in line.text]
    is_spaced = len(with_spaces) > len(run) / 2
    left, right = _find_left(run), max(line.right for line in (with_spaces if is_spaced else run))
    reading_on = [pair for pair in pairwise(run) if reads_on(pair[0].text, pair[1].text)]
    n_wrapped = sum(_leaves_no_room(*pair, right) for pair in reading_on)
    has_sentences = any(ends_sentence(word) for line in run for word in line.text.split())
    is_wide = right - left > _MIN_COLUMN_WIDTH * first.size
    if is_wide and has_sentences and n_wrapped >= 2 and n_wrapped > len(reading_on) / 2:
        return right
    if next_run and _find_left(next_run) > right:
        return max(right, _find_left(next_run) - _MAX_COLUMN_GAP * first.size)
    return None


def _leaves_no_room(line: PdfLine, next_line: PdfLine, margin: float) -> bool:
    return line.right + _SPACE_WIDTH * line.size + next_line.first_word_width > margin


def _is_justified(run: list[PdfLine], margin: float) -> bool:
    wrapped = [
        line
        for line, next_line in pairwise(run)
        if not ends_sentence(line.text) and _leaves_no_room(line, next_line, margin)
    ]
    n_flush = sum(margin - line.right < _FLUSH_DISTANCE * line.size for line in wrapped)
    return n_flush >= _MIN_FLUSH_LINES and n_flush > _MIN_FLUSH_SHARE * len(wrapped)
