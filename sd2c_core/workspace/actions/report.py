"""Store the user's choices for the report and the slides: findings, comments, quotes and tones.

A finding is one statement about a result, such as a difference between two groups, and is known by
a string key. A cluster is known by its integer `key`. The choices are the `ReportOptions` in the
seed set's field `story`, so they carry over from one run (a training) to the next. A *seed set* is
one saved list of clusters with their keywords, and a *study* opens it on its collection of texts. A
*tone* is a sentiment, positive or negative.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from sd2c_core.base.errors import SD2CError
from sd2c_core.counting import SurveyDesign
from sd2c_core.findings import QuoteChoice, ReportOptions
from sd2c_core.workspace.storage.list_edits import merge_list_edit
from sd2c_core.workspace.study import Study

MAX_COMMENT_LENGTH = 400
ValueT = TypeVar("ValueT")


@dataclass(frozen=True)
class ReportActions:
    """ReportActions changes the report options of one study, a collection with one seed set."""

    study: Study

    def update_options(self, **changes: Any) -> None:
        """Set fields of the report options, such as `title`."""
        self.change_options(lambda options: replace(options, **changes))

    def set_period(self, column: str, period: str) -> None:
        """Choose the length of the periods into which a column of dates is grouped."""
        self.change_options(
            lambda options: replace(options, periods={**options.periods, column: period})
        )

    def set_compared_steps(self, column: str, steps: list[str]) -> None:
        """Choose the two periods, or survey waves, of a column that are compared."""
        self.change_options(
            lambda options: replace(options, compared={**options.compared, column: tuple(steps)})
        )

    def set_comment(self, finding: str, text: str) -> None:
        """Attach the user's comment to a finding, as a single line that fits on a slide."""
        text = " ".join(text.split())
        if len(text) > MAX_COMMENT_LENGTH:
            raise SD2CError(
                f"A slide has room for {MAX_COMMENT_LENGTH} characters; this has {len(text)}."
            )
        self.change_options(
            lambda options: replace(options, comments={**options.comments, finding: text})
        )

    def choose_quote(self, key: int, document_id: int, choice: QuoteChoice | None) -> None:
        """Pin a document as a quote for a cluster, or keep it out. None withdraws the choice."""

        def set_choice(options: ReportOptions) -> ReportOptions:
            return replace(options, quotes=_set_entry(options.quotes, key, document_id, choice))

        self.change_options(set_choice)

    def restore_quotes(self, key: int) -> None:
        """Allow again all the quotes that were kept out for a cluster. Pinned ones stay pinned."""

        def keep_only_pins(options: ReportOptions) -> ReportOptions:
            pins = {
                document_id: choice
                for document_id, choice in options.quotes.get(key, {}).items()
                if choice == "pinned"
            }
            return replace(options, quotes={**options.quotes, key: pins})

        self.change_options(keep_only_pins)

    def edit_redacted_words(self, before: tuple[str, ...], after: tuple[str, ...]) -> None:
        """Merge the user's edit into their own list of names to mask."""

        def merge_edit(options: ReportOptions) -> ReportOptions:
            return replace(options, blanked=merge_list_edit(options.blanked, before, after))

        self.change_options(merge_edit)

    def set_name_shown(self, name: str, is_shown: bool) -> None:
        """Show a word that was taken for a person's name, or mask it again."""

        def set_shown(options: ReportOptions) -> ReportOptions:
            others = tuple(word for word in options.unmasked if word != name)
            return replace(options, unmasked=(*others, name) if is_shown else others)

        self.change_options(set_shown)

    def correct_tone(self, key: int, document_id: int, tone: str) -> None:
        """Overrule the sentiment model on the tone in which a document mentions a cluster."""

        def set_tone(options: ReportOptions) -> ReportOptions:
            return replace(options, tones=_set_entry(options.tones, key, document_id, tone))

        self.change_options(set_tone)

    def set_survey(self, **changes: Any) -> None:
        """Set fields of the `Survey`, such as `weight`, for all of the collection's seed sets."""
        collection = self.study.collection
        survey = replace(collection.metadata.survey, **changes)
        table = collection.table
        base_rows = survey.select_base(self.study.load_features().documents.document_of_row)
        # Building the design raises if the weights cannot be used, so nothing bad is stored.
        # A fault in weights that were chosen earlier blocks only a choice that needs more of them.
        needs_weights = "weight" in changes or changes.get("includes_non_answers")
        new_survey = survey if needs_weights else replace(survey, weight="")
        SurveyDesign.from_table(new_survey, table, base_rows)
        collection.update_metadata(
            lambda metadata: replace(metadata, survey=replace(metadata.survey, **changes))
        )

    def change_options(self, change: Callable[[ReportOptions], ReportOptions]) -> None:
        """Replace the stored report options by what `change` makes of them."""
        self.study.collection.update_seed_set(
            self.study.id, lambda seed_set: replace(seed_set, story=change(seed_set.story))
        )


def _set_entry(
    by_cluster: Mapping[int, Mapping[int, ValueT]], key: int, document_id: int, value: ValueT | None
) -> dict[int, Mapping[int, ValueT]]:
    """Return a copy in which `[key][document_id]` is `value` and comes last. None removes it."""
    by_document = dict(by_cluster.get(key, {}))
    by_document.pop(document_id, None)
    if value is not None:
        by_document[document_id] = value
    return {**by_cluster, key: by_document}
