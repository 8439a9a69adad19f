"""Keep the app's work on disk, and offer the pages every action on it and every view of it.

A `Workspace` is a folder of collections. A `Collection` is one table of texts with its seed sets
(saved lists of clusters with their keywords) and its runs (finished trainings). A `Study` is one
collection with one of its seed sets, and makes every edit to that seed set. Each entry below
imports only from those after it:

- `label_sessions.py` follows a person who labels one text at a time, and `passed_over.py`
  names the damaged and stray files that everything else leaves out.
- `actions/` makes the other changes that a user asks for; `views/` prepares results for a page.
- `jobs/` does slow work, such as training, in a separate process.
- `study.py`, `study_state.py`, `history.py`, `workspace.py` and `collection.py` are the entry
  objects.
- `storage/` defines the stored records, and reads and writes their files.
"""

from sd2c_core.workspace.actions.briefing import BriefingActions
from sd2c_core.workspace.actions.drafting import DraftActions
from sd2c_core.workspace.actions.labels import LabelActions
from sd2c_core.workspace.actions.model_points import PointActions
from sd2c_core.workspace.actions.model_reading import ModelActions
from sd2c_core.workspace.actions.model_tone import ToneActions
from sd2c_core.workspace.actions.pasted_codebook import (
    PasteOptions,
    PastePlan,
    PlannedCluster,
    plan_pasted_codebook,
)
from sd2c_core.workspace.actions.projects import (
    export_project,
    import_project,
    import_project_folder,
)
from sd2c_core.workspace.actions.report import ReportActions
from sd2c_core.workspace.actions.review import CodedText, Decision, ReviewActions
from sd2c_core.workspace.actions.suggestions import SuggestionActions
from sd2c_core.workspace.actions.template import remove_template, store_template
from sd2c_core.workspace.collection import Collection
from sd2c_core.workspace.jobs.collection_map import CollectionMap, load_collection_map
from sd2c_core.workspace.jobs.progress import JobProgress, publish_progress
from sd2c_core.workspace.jobs.queue import CANCELLED, DONE, FAILED, Job, JobQueue, JobStatus
from sd2c_core.workspace.jobs.requests import CollectionMapRequest
from sd2c_core.workspace.jobs.study_jobs import NAMED_ENCODERS, Jobs, open_demo, retry_on_cpu
from sd2c_core.workspace.jobs.umap_warmup import is_umap_compiled
from sd2c_core.workspace.jobs.waiting import describe_job
from sd2c_core.workspace.label_sessions import AuditSession
from sd2c_core.workspace.passed_over import (
    PassedOver,
    describe_unreadable,
    find_in_study,
    find_in_workspace,
)
from sd2c_core.workspace.study import LockPolicy, Study, WouldUnlockError, list_studies
from sd2c_core.workspace.views.annotation_view import AnnotationView
from sd2c_core.workspace.views.reading_view import ReadingView
from sd2c_core.workspace.views.result_view import ResultView, make_file_stem
from sd2c_core.workspace.views.review_view import (
    N_GUESSES,
    Queue,
    QueueKind,
    ReviewItem,
    ReviewView,
)
from sd2c_core.workspace.views.run_view import RunView
from sd2c_core.workspace.workspace import Workspace, get_default_folder

__all__ = [
    "CANCELLED",
    "DONE",
    "FAILED",
    "NAMED_ENCODERS",
    "N_GUESSES",
    "AnnotationView",
    "AuditSession",
    "BriefingActions",
    "CodedText",
    "Collection",
    "CollectionMap",
    "CollectionMapRequest",
    "Decision",
    "DraftActions",
    "Job",
    "JobProgress",
    "JobQueue",
    "JobStatus",
    "Jobs",
    "LabelActions",
    "LockPolicy",
    "ModelActions",
    "PassedOver",
    "PasteOptions",
    "PastePlan",
    "PlannedCluster",
    "Queue",
    "QueueKind",
    "ReadingView",
    "PointActions",
    "ReportActions",
    "ResultView",
    "ReviewActions",
    "ReviewItem",
    "ReviewView",
    "RunView",
    "Study",
    "SuggestionActions",
    "ToneActions",
    "Workspace",
    "WouldUnlockError",
    "describe_unreadable",
    "export_project",
    "find_in_study",
    "find_in_workspace",
    "get_default_folder",
    "import_project",
    "describe_job",
    "import_project_folder",
    "is_umap_compiled",
    "list_studies",
    "load_collection_map",
    "make_file_stem",
    "open_demo",
    "plan_pasted_codebook",
    "publish_progress",
    "remove_template",
    "retry_on_cpu",
    "store_template",
]
