"""Show "What is changing": the clusters' shares over time, by a date column or by waves.

A wave is one round of a survey, such as a later file that was added to the collection. Shares "at
a constant mix" are reweighted so that the groups of another column, such as the regions, keep the
same sizes over time. A `Deck` holds a run's findings, and its `evidence` computes these tables.
"""

from functools import partial

import streamlit as st

from pages.panels.share.breakdowns import render_breakdown_download, render_include_checkbox
from pages.shared.column_inputs import render_date_order
from pages.shared.context import PageContext
from pages.shared.inputs import render_button, render_saved_input, render_tab_input, render_upload
from pages.shared.jobs import find_awaited_wave, follow_job, is_job_active
from pages.shared.text import escape_markdown, render_hint, render_warnings
from pages.shared.widgets import render_chart, render_table
from sd2c_core.base import pluralise
from sd2c_core.counting import PERIODS
from sd2c_core.findings import Deck, ReportEvidence, Timeline
from sd2c_core.reading import describe_total_rows, read_column, read_content
from sd2c_core.reporting import build_shares_figure
from sd2c_core.workspace import ReportActions


def render_timeline(context: PageContext, deck: Deck) -> None:
    """Render the choice of a time axis and the waves, and then the changes along that axis."""
    evidence = deck.evidence
    date_columns, _ = evidence.usable_columns
    time_columns = [evidence.wave_column, *date_columns] if evidence.wave_column else date_columns
    timeline = None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if time_columns:
            timeline = _render_timeline_options(context, evidence, time_columns)
        # The key changes with the number of waves, which closes the popover after one is added.
        n_waves = len(context.collection.view.waves)
        with st.popover("Waves", icon=":material/add:", key=f"waves-{n_waves}"):
            _render_wave_controls(context, evidence)
    wave_job = context.jobs.find_wave_job()
    is_in_run_bar = find_awaited_wave(context) is not None
    follow_job(context.queue, None if is_in_run_bar else wave_job, title="Counting the waves")
    if timeline is None:
        if not is_job_active(wave_job):
            st.info(
                "This collection has no dates. Under **Waves**, add a later file, or name a column."
            )
        return
    render_warnings(
        [*evidence.list_column_notes(timeline.column), *evidence.list_timeline_warnings(timeline)]
    )
    if len(timeline.steps) < 2:
        st.info("There is only one period, so there is nothing to compare.")
        return
    if timeline.obstacle:
        st.info(escape_markdown(f"No change can be tested: the periods have {timeline.obstacle}."))
    _render_changes(context, timeline)


def _render_changes(context: PageContext, timeline: Timeline) -> None:
    """Render the table that compares the earlier and the later side, and the chart of all steps."""
    changes = timeline.to_frame()
    with st.container(horizontal=True, vertical_alignment="center"):
        earlier, later = (
            f"{timeline.describe_side(side)} (base {timeline.side_cells.bases[side]:,})"
            for side in (0, 1)
        )
        hint = f"Earlier: {earlier}. Later: {later}. These shares are unchecked."
        if timeline.tally.design.survey.respondent:
            hint += " A person counts once in each period."
        if timeline.mix:
            hint += (
                " “No change at constant mix” means that the mix explains it; “unclear” means "
                "that there is too little evidence to say."
            )
        render_hint(hint)
        render_breakdown_download(context, changes, name_ending="-changes.csv")
    # These columns are the same in every row, so only the download has them.
    table = changes.drop(columns=["earlier", "later", "mix", "counted", "warning"], errors="ignore")
    render_table(table, percent_columns=tuple(table.select_dtypes("number")))
    if timeline.step_cells.is_small.all():
        render_hint("No period is large enough to be drawn.")
        return
    render_chart(build_shares_figure(timeline), key="shares")
    render_hint(
        "The bands show only what a period's size leaves to chance. Small periods are left out."
    )


def _render_timeline_options(
    context: PageContext, evidence: ReportEvidence, time_columns: list[str]
) -> Timeline:
    """Render the choices of column, period, compared steps and mix, and return their timeline."""
    column = render_tab_input(
        st.selectbox,
        "Over",
        tab_key=("over", context.collection.id, evidence.wave_column),
        default=time_columns[0],
        options={name: name for name in time_columns},
        width=170,
    )
    is_by_waves = column == evidence.wave_column
    if not is_by_waves:
        _render_date_options(context, evidence, column)
    timeline = evidence.build_timeline(column)
    stored_steps = evidence.options.compared.get(column, ())
    render_saved_input(
        st.multiselect,
        "Compare two",
        value=[step for step in stored_steps if step in timeline.steps],
        save=partial(ReportActions(context.study).set_compared_steps, column),
        options={step: step for step in timeline.steps},
        max_selections=2,
        placeholder="The last two" if is_by_waves else "The whole span",
        scope=(context.study.id, column),
        width=260,
    )
    _render_mix_choice(context, evidence, time_column=column)
    if not is_by_waves:
        render_include_checkbox(context, evidence, column)
    return timeline


def _render_mix_choice(context: PageContext, evidence: ReportEvidence, time_column: str) -> None:
    """Render the choice of the column whose mix is held constant."""
    _, grouping_columns = evidence.usable_columns
    columns = {name: name for name in grouping_columns if name != time_column}
    render_saved_input(
        st.selectbox,
        "At a constant mix of",
        value=evidence.options.mix or "",
        save=lambda column: ReportActions(context.study).update_options(mix=column),
        options={"": "Nothing"} | columns,
        help="Choose who answered, such as the region. Holding an outcome constant, such as a "
        "rating, would explain a real change away.",
        scope=context.study.id,
        width=220,
    )


def _render_date_options(context: PageContext, evidence: ReportEvidence, column: str) -> None:
    """Render the choice of period and, if the dates are ambiguous, of whether the day is first."""
    periods, dates = evidence.find_periods(column), read_column(evidence.table, column)
    if dates.dates.n_ambiguous:
        render_date_order(context.collection, dates)
    render_saved_input(
        st.selectbox,
        "Per",
        value=periods.period,
        save=partial(ReportActions(context.study).set_period, column),
        options={period: period for period in PERIODS},
        scope=(context.study.id, column),
        width=120,
    )


def _render_wave_controls(context: PageContext, evidence: ReportEvidence) -> None:
    """Render the controls that add a file as a wave, remove the last, or name a column of waves."""
    collection = context.collection

    def add_wave(content: bytes, file_name: str) -> str:
        wave = read_content(content, file_name)
        wave_name = file_name.rpartition(".")[0] or file_name
        n_earlier_rows = len(collection.table)
        notes = context.jobs.add_wave(wave.table, wave_name)
        rows = pluralise(len(collection.table) - n_earlier_rows, "row")
        if totals := describe_total_rows(wave.table):
            notes.append(f"{totals} The Collection page says whether totals are counted.")
        return " ".join([f"Added {rows} as a new wave.", *wave.notes, *notes])

    def remove_last_wave() -> str:
        context.jobs.remove_last_wave()
        return "Removed it. The runs that had it are still under Run."

    st.write("A later file is sorted by the same model, with your answers and choice of rows.")
    if evidence.run.model_labels is not None:
        render_hint("The language model reads it only when you ask for that on the Train page.")
    render_upload("Add a file as a new wave", name="wave", action=add_wave)
    if wave_ids := collection.view.waves:
        last_id = wave_ids[-1]
        label = escape_markdown(f'Remove the wave "{collection.metadata.waves[last_id]}"')
        render_button(label, remove_last_wave, key=f"remove-{last_id}", icon=":material/delete:")
    _, grouping_columns = evidence.usable_columns
    render_saved_input(
        st.selectbox,
        "Or a column that names the waves",
        value=evidence.options.waves,
        save=lambda column: ReportActions(context.study).update_options(waves=column),
        options={"": "None"} | {name: name for name in grouping_columns},
        scope=context.study.id,
    )
