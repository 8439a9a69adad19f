"""Have a language model read a study's texts, from a server or through a chat window.

A model first has a *trial* on a few texts, whose labels are kept but not applied. They come into
force when the user goes on. Each trial, reading and pasted reply is one step of Undo. Replies from
a server are logged in the collection's folder, where neither Undo nor a withdrawal removes them, so
asking again for the same labels costs nothing.
"""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

from sd2c_core.base.errors import RemovedError, SD2CError
from sd2c_core.base.progress import Progress, ProgressCallback
from sd2c_core.labels import LabelAction, LabelRecord
from sd2c_core.llm import (
    ChatModel,
    PastedBatch,
    Reader,
    ReadingCost,
    ReadingKind,
    ReadingPlan,
    StoredReplies,
)
from sd2c_core.workspace.actions.labels import LabelActions
from sd2c_core.workspace.jobs.queue import Job, JobQueue
from sd2c_core.workspace.jobs.requests import ModelRequest
from sd2c_core.workspace.jobs.runner import JobCancelled, start_in_thread
from sd2c_core.workspace.storage.folders import generate_id
from sd2c_core.workspace.study import Study


@dataclass(frozen=True)
class ModelActions:
    """ModelActions start, continue and withdraw the readings of language models in one study."""

    queue: JobQueue
    study: Study

    @property
    def has_current_run(self) -> bool:
        """Return whether the newest run has the present rows and clusters, as a reading needs."""
        study, history = self.study, self.study.history
        run = history.load_run(history.newest_id)
        return (
            run is not None
            and run.model.head is not None
            and (run.view, run.seeds) == (study.collection.view, study.seeds)
        )

    def make_plan(self, model: str) -> ReadingPlan:
        """Return what a model has labelled in the newest run, and what it should read next."""
        study = self.study
        if not self.has_current_run:
            raise SD2CError("Train first, so that SD2C has sorted the texts into these clusters.")
        run = study.collection.load_run(study.history.newest_id)
        return ReadingPlan(
            learner=study.get_learner(run.id),
            record=study.labels,
            texts=study.collection.load_run_features(run).documents.texts,
            model=model,
            takes_several=study.counts_mentions,
        )

    # A server

    def start_trial(self, llm: ChatModel) -> None:
        """Start a model's trial in the background, in place of any earlier trial of it."""

        def run_trial(reader: Reader) -> None:
            reader.run_trial()

        if llm.name in self.study.labels.readers:
            raise RemovedError(f"{llm.name} is past its trial already.")
        self._start(llm, "trial", run_trial)

    def start_reading(self, llm: ChatModel, budget: int | None) -> None:
        """Put a model's labels in force, and have it read in the background.

        It is asked again where a label failed or is outdated, and then about unread texts, until
        it has had `budget` different texts in all, or else every one.
        """

        def read(reader: Reader) -> None:
            plan = reader.plan
            n_new = (len(plan.texts) if budget is None else budget) - int(plan.was_sent.sum())
            reader.read(max(n_new, 0), plan.unfinished_documents)

        if not self.study.labels.list_readings(llm.name):
            raise RemovedError(f"{llm.name} needs a trial first.")
        self._start(llm, "reading", read, budget)

    def load_stored_replies(self, llm: ChatModel, plan: ReadingPlan) -> StoredReplies:
        """Return the replies that a reading would take in place of asking again."""
        return StoredReplies.from_folder(self.study.collection.replies_folder, llm, plan)

    def find_job(self) -> Job[ModelRequest] | None:
        """Return the study's newest trial or reading."""
        jobs = self._find_jobs(purpose="labels")
        return jobs[-1] if jobs else None

    def find_budget(self, model: str) -> int | None:
        """Return the budget of the model's last reading, so that one which broke off can go on."""
        jobs = self._find_jobs(purpose="labels", model=model)
        return jobs[-1].request.budget if jobs else None

    def sum_cost(self, model: str) -> ReadingCost:
        """Return what all the model's finished jobs have taken together."""
        jobs = self._find_jobs(purpose="labels", model=model)
        costs = [ReadingCost(**result) for job in jobs if (result := job.read_status().result)]
        costs = [cost for cost in costs if cost.texts]
        return ReadingCost(
            texts=sum(cost.texts for cost in costs),
            seconds=sum(cost.seconds for cost in costs),
            tokens_in=sum(cost.tokens_in for cost in costs),
            tokens_out=sum(cost.tokens_out for cost in costs),
            failure=costs[-1].failure if costs else "",
        )

    @property
    def is_reading(self) -> bool:
        """Return whether a trial or a reading is under way."""
        job = self.find_job()
        return job is not None and job.read_status().is_active

    # A chat window

    def take_reply(self, batch: PastedBatch, reply: str) -> list[str]:
        """Store the labels in a pasted reply, and return messages for the user."""
        action, messages = batch.read_reply(reply)
        with self.study.collection.hold_lock():
            # The model may have been withdrawn or accepted since the batch was made.
            is_accepted = action.source in self.study.labels.readers
            LabelActions(self.study).push(
                replace(action, kind="reading" if is_accepted else "trial")
            )
        return messages

    # Either way

    def accept(self, model: str) -> None:
        """Put the labels of a model's trial in force, without asking it anything."""
        action = self.make_plan(model).start_action("reading")
        LabelActions(self.study).push(replace(action, description=f"Used the labels of {model}"))

    def withdraw(self, model: str) -> None:
        """Take all of a model's labels out of force, and stop it if it is reading."""
        for job in self._find_jobs(purpose="labels", model=model):
            if job.read_status().is_active:
                job.abandon()
        with self.study.collection.hold_lock():
            action_ids = _list_action_ids(self.study.seed_set.labels, model)
            if not action_ids:
                raise RemovedError(f"The labels of {model} have been withdrawn already.")
            description = f"Withdrew the labels of {model}"
            LabelActions(self.study).push(
                LabelAction("withdrawal", description, withdraws=action_ids)
            )

    def set_context(self, context: str) -> None:
        """Store what the texts are, such as the survey's question, for every prompt."""
        self.study.collection.update_metadata(lambda old: replace(old, context=context.strip()))

    def _start(
        self,
        llm: ChatModel,
        kind: ReadingKind,
        ask: Callable[[Reader], None],
        budget: int | None = None,
    ) -> None:
        """Record the action that stands for a new log, and fill that log in the background."""
        study, log_id = self.study, generate_id()

        def work(on_progress: ProgressCallback) -> dict[str, Any]:
            def report(progress: Progress) -> None:
                # Once its action is undone, nothing more may be sent for it.
                if not any(a.log == log_id for a in study.seed_set.labels.list_readings(llm.name)):
                    raise JobCancelled
                on_progress(progress)

            job = self._find_jobs(purpose="labels")[-1]
            reader.on_progress, reader.should_stop = report, lambda: job.is_stopping
            started = time.monotonic()
            ask(reader)
            usage, seconds = llm.client.usage, time.monotonic() - started
            return asdict(
                ReadingCost(
                    reader.n_sent, seconds, usage.sent, usage.received, llm.commonest_failure
                )
            )

        with study.collection.hold_lock():
            if self.is_reading:
                raise SD2CError("A language model is reading already. Wait for it, or cancel it.")
            plan = self.make_plan(llm.name)
            earlier_trial = _list_action_ids(plan.record, llm.name) if kind == "trial" else ()
            action = replace(plan.start_action(kind), withdraws=earlier_trial)
            reader = Reader(llm, plan.add(action))
            reader.open_log(study.collection.get_reply_log(log_id).path)
            LabelActions(self.study).push(replace(action, log=log_id))
            request = ModelRequest(study.collection.id, study.id, "labels", llm.name, budget)
            start_in_thread(self.queue, request, work)

    def _find_jobs(self, **fields: str) -> list[Job[ModelRequest]]:
        study = self.study
        return self.queue.find_jobs(
            ModelRequest, collection=study.collection.id, seed_set=study.id, **fields
        )


def _list_action_ids(record: LabelRecord, model: str) -> tuple[int, ...]:
    actions = record.iter_actions("trial", "reading")
    return tuple(action_id for action_id, action in actions if action.source == model)
