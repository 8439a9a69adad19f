"""Recognise the headers of several rows that Qualtrics and SurveyMonkey write.

People delete the columns that identify respondents before they pass a file on, so no one column
can be relied upon. Each function takes the rows from the header's first onwards, as stripped texts
of one width, and returns the columns' names with the number of rows in the header, or else None.
"""

import re
from collections.abc import Sequence

SurveyHeader = tuple[list[str], int]
_Rows = Sequence[Sequence[str]]

NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d\s.,:/T-]*")
_QUALTRICS_COLUMNS = {
    ("ResponseId", "Response ID"),
    ("V1", "ResponseID"),
    ("StartDate", "Start Date"),
    ("EndDate", "End Date"),
    ("RecordedDate", "Recorded Date"),
    ("IPAddress", "IP Address"),
    ("Status", "Response Type"),
    ("UserLanguage", "User Language"),
    ("DistributionChannel", "Distribution Channel"),
}
"""The first two cells of the columns that Qualtrics adds, in newer and in older exports."""
_QUALTRICS_DATE_CODES = ("StartDate", "EndDate", "RecordedDate")
_QUESTION_CODE = re.compile(r"(?i)Q(?:ID)?\d[\w.#]*")
_SURVEYMONKEY_IDS = ("Respondent ID", "Collector ID", "RespondentID", "CollectorID")
_SURVEYMONKEY_COLUMNS = (*_SURVEYMONKEY_IDS, "Start Date", "End Date", "StartDate", "EndDate")
_SURVEYMONKEY_SINGLE_ITEMS = ("", "Response", "Open-Ended Response")


def parse_qualtrics_header(rows: _Rows) -> SurveyHeader | None:
    """Parse a row of codes, a row of questions, and often a row of JSON ids."""
    columns = list(zip(rows[0], rows[1], strict=True))
    has_import_ids = any(cell.startswith('{"ImportId"') for row in rows[2:3] for cell in row)
    if has_import_ids or _QUALTRICS_COLUMNS & set(columns) or _has_questions_under_codes(rows):
        return [question or code for code, question in columns], 3 if has_import_ids else 2
    return None


def parse_surveymonkey_header(rows: _Rows) -> SurveyHeader | None:
    """Parse a row of questions, and below it the items of each question."""
    questions, items = rows[:2]
    if not questions[0] or not ("Open-Ended Response" in items or _has_row_of_items(rows)):
        return None
    names = []
    current_question = ""
    for question, item in zip(questions, items, strict=True):
        current_question = question or current_question  # It stands only over its first item.
        is_single = item in _SURVEYMONKEY_SINGLE_ITEMS
        names.append(question if is_single else f"{current_question}: {item}")
    return names, 2


def _has_questions_under_codes(rows: _Rows) -> bool:
    """Return whether the second row holds questions and no answers, under codes such as Q3_1."""
    pairs = zip(rows[0], rows[1], strict=True)
    questions = [second for code, second in pairs if _QUESTION_CODE.fullmatch(code)]
    if not questions or not all(questions) or any(map(NUMBER_OR_DATE.fullmatch, rows[1])):
        return False
    # An answer may be a question too, but not in a column of numbers, nor in every column at once.
    are_all_asked = len(questions) > 1 and all(text.endswith("?") for text in questions)
    return are_all_asked or any(
        second
        and ("?" in second[1:] or code in _QUALTRICS_DATE_CODES)
        and any(below)
        and all(map(NUMBER_OR_DATE.fullmatch, filter(None, below)))
        for code, second, *below in zip(*rows, strict=True)
    )


def _has_row_of_items(rows: _Rows) -> bool:
    """Return whether the second row has items, and lacks the ids and dates of a respondent."""
    pairs = list(zip(rows[0], rows[1], strict=True))
    own = [(name, second) for name, second in pairs if name in _SURVEYMONKEY_COLUMNS]
    if not own or not any(rows[1]) or any(second for _, second in own):
        return False
    has_id = any(name in _SURVEYMONKEY_IDS for name, _ in own)
    has_spanning_question = any(item and not question for question, item in pairs)
    return has_spanning_question or (has_id and (len(own) > 1 or "Response" in rows[1]))
