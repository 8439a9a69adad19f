"""Have a language model write a briefing's points as sentences, in the background.

A *point* is a group of similar passages. Its sentence is stored in the report's options, with what
is needed to tell whether a later point is still the same one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sd2c_core.base.errors import SD2CError
from sd2c_core.base.progress import ProgressCallback
from sd2c_core.findings import Point, WrittenPoint
from sd2c_core.llm import ChatModel, write_sentences
from sd2c_core.workspace.actions.report import ReportActions
from sd2c_core.workspace.jobs.queue import Job, JobQueue
from sd2c_core.workspace.jobs.requests import ModelRequest
from sd2c_core.workspace.jobs.runner import start_in_thread
from sd2c_core.workspace.study import Study

_PURPOSE = "points"


@dataclass(frozen=True)
class PointActions:
    """PointActions add and remove the sentences that a language model wrote for one study."""

    queue: JobQueue
    study: Study

    def start_writing(self, llm: ChatModel, points: Sequence[Point]) -> None:
        """Send each point's examples to the model, and store each sentence as it arrives."""

        def store(index: int, sentence: str) -> None:
            self._store_sentence(points[index], sentence, llm.name)

        def work(on_progress: ProgressCallback) -> dict[str, Any]:
            questions = [point.question for point in points]
            return {"warnings": write_sentences(llm, questions, store, on_progress)}

        study = self.study
        with study.collection.hold_lock():
            job = self.find_job()
            if job and job.read_status().is_active:
                raise SD2CError("The points are being written already. Wait, or cancel that.")
            request = ModelRequest(study.collection.id, study.id, _PURPOSE, llm.name)
            start_in_thread(self.queue, request, work)

    def find_job(self) -> Job[ModelRequest] | None:
        """Return the newest job that asked for sentences."""
        study = self.study
        jobs = self.queue.find_jobs(
            ModelRequest, collection=study.collection.id, seed_set=study.id, purpose=_PURPOSE
        )
        return next(reversed(jobs), None)

    def remove_sentence(self, point: Point) -> None:
        """Show a point by its typical passage again."""
        with self.study.collection.hold_lock():
            written = dict(self.study.seed_set.story.written_points)
            written.pop(point.key, None)
            ReportActions(self.study).update_options(written_points=written)

    def remove_all_sentences(self) -> None:
        """Forget every sentence, including those of points that are not shown at present."""
        ReportActions(self.study).update_options(written_points={}, points_writer="")

    def _store_sentence(self, point: Point, sentence: str, writer: str) -> None:
        with self.study.collection.hold_lock():
            options = self.study.seed_set.story
            # A slide names one model, so the sentences of another cannot stay.
            written = dict(options.written_points) if options.points_writer == writer else {}
            written[point.key] = WrittenPoint(sentence, point.sketch)
            ReportActions(self.study).update_options(written_points=written, points_writer=writer)
