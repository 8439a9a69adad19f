"""Mark a run with the reasons to doubt the language models whose labels it holds.

They then stand wherever its counts do, in the files that are passed on as well as on the pages.
"""

from dataclasses import replace

from sd2c_core.counting import Audit, Contest, collect_training_labels, hold_contests
from sd2c_core.labels import LabelRecord, ModelLabels
from sd2c_core.llm.trial import Trial
from sd2c_core.models import Run


def attach_doubts(run: Run, record: LabelRecord) -> Run:
    """Return the run with a sentence for each model that lost its contest or failed its trial.

    People's labels on random texts are better evidence than the trial, so a model is cleared if the
    audit favours it, or the user's labels on the trial's own texts do.
    """
    if run.unaided is None:
        return run
    doubts = {}
    for contest in hold_contests(run, record, Audit.from_run(run, record)):
        model = contest.model
        if contest.is_model_worse:
            doubts[model] = contest.describe()
        elif not contest.is_from_audit and _has_failed_trial(run, record, model):
            doubts[model] = (
                f"{model} failed its trial and was used anyway, so the counts may be far off."
            )
    return replace(run, doubts=doubts)


def _has_failed_trial(run: Run, record: LabelRecord, model: str) -> bool:
    assert run.unaided is not None
    trials = [action for action in record.list_readings(model) if action.kind == "trial"]
    labels = ModelLabels.from_actions(trials, run.seeds).select(run.document_ids)
    if not labels.is_read.any():  # The trial was on other rows than this run's.
        return False
    by_user = collect_training_labels(run, record)
    if Contest.from_labels(model, labels.values, run.unaided.mentions, by_user).is_model_better:
        return False
    return bool(Trial.from_labels(labels, replace(run, assignment=run.unaided)).objection)
