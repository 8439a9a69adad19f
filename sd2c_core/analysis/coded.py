"""Teaching and checking from tables, for the command and the Python class."""

import pandas as pd

from sd2c_core.analysis.checked import Checked
from sd2c_core.analysis.sampling import Sample
from sd2c_core.base.errors import SD2CError, counted, only, quoted
from sd2c_core.reading.coding import names_of, read_answers, read_sample
from sd2c_core.seeds.answers import Answers, changes_to
from sd2c_core.seeds.check import Check, CodedRows
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.sorting.labelling import Labelling
from sd2c_core.text.documents import Documents


def answers_from(
    table: pd.DataFrame, seeds: Seeds, documents: Documents, earlier: Answers
) -> tuple[Answers, list[str]]:
    """The earlier answers with the table's, and warnings."""
    coding = read_answers(table, names_of(seeds), documents)
    said, notes = coding.said()
    listed = coding.contradictions(said, earlier)[1]
    replaced = f"Replaced {counted(len(listed), 'earlier answer')}: {quoted(listed, 8)}."
    return earlier.changed(changes_to(said)), [*coding.notes, *notes, *only(listed, replaced)]


def checked_by(
    table: pd.DataFrame, result: Labelling, documents: Documents, fewest: int
) -> tuple[dict[int, Checked], list[str]]:
    coding = read_sample(table, names_of(result.seeds), documents)
    if not len(coding.ids):
        raise SD2CError(" ".join(["No row of the sample is a ticked document.", *coding.notes]))
    sample = Sample(result, Check(coded=CodedRows.of(coding.ids, coding.ticks())))
    surplus = len(coding.ids) - max(len(sample.rows_for(at)[0]) for at in range(len(result.seeds)))
    checked = sample.checked(fewest)
    notes = [
        *only(surplus, f"Left out: {counted(surplus, 'row')} that repeat a text too often."),
        *only(not checked, f"A check needs at least {fewest} rows, so the counts are unchecked."),
    ]
    return checked, coding.notes + notes
