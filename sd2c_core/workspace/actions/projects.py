"""Export and import a project: one collection with its seed sets and runs, as a zip file.

A collection is a table of texts, a seed set is one saved list of clusters and keywords for it, and
a run is one finished training. A project is how work is handed to a colleague. It holds the
collection's folder without the cache and the original file. One that is imported is not trusted, so
it is checked before it appears.
"""

from pathlib import Path

from sd2c_core.base.atomic import write_atomically
from sd2c_core.base.errors import explain_errors
from sd2c_core.models import MODEL_FILE, pack_folder, unpack_folder
from sd2c_core.reading import Corpus, refuse_sd2c_zip, unwrap_folder
from sd2c_core.workspace.actions.template import store_template
from sd2c_core.workspace.collection import Collection
from sd2c_core.workspace.jobs.study_jobs import require_offered_encoder
from sd2c_core.workspace.storage.folders import ID_PATTERN, generate_id
from sd2c_core.workspace.storage.runs import RUN_FILE
from sd2c_core.workspace.workspace import Workspace

_RUN_FILE_PATTERN = rf"{RUN_FILE}|model/{MODEL_FILE}"
_PROJECT_FILE_PATTERN = (
    r"collection\.json"
    r"|table\.parquet"
    r"|template\.pptx"
    rf"|waves/{ID_PATTERN}\.parquet"
    rf"|seed_sets/{ID_PATTERN}\.json"
    rf"|replies/{ID_PATTERN}\.jsonl"
    rf"|runs/{ID_PATTERN}/(?:{_RUN_FILE_PATTERN})"
)
"""The paths that a project may hold, relative to the collection's folder."""


def export_project(collection: Collection) -> bytes:
    """Return a collection as the content of a zip file."""
    with collection.hold_lock():
        collection.check_files()  # Otherwise it would be refused only when it is opened.
        return pack_folder(collection.folder, _PROJECT_FILE_PATTERN)


def import_project(
    workspace: Workspace, content: bytes, name: str, allow_any_encoder: bool = True
) -> Collection:
    """Add the project in `content`, from the file called `name`, as a new collection.

    Only files with the names that SD2C writes are accepted, and each must open. Without
    `allow_any_encoder`, its models may use only the sentence encoders that the app offers.
    """
    collection = workspace.get_collection(generate_id())
    with (
        write_atomically(collection.folder) as draft,
        explain_errors(f'"{name}" is not a whole SD2C project'),
    ):
        # An SD2C zip of another kind, such as a model, gets a message that says where it belongs.
        refuse_sd2c_zip(content, name, expected="project")
        unpack_folder(content, name, _PROJECT_FILE_PATTERN, draft)
        _validate_collection(Collection(draft), allow_any_encoder)
    return collection


def import_project_folder(workspace: Workspace, folder: Path) -> Collection:
    """Add a copy of an unzipped project as a new collection, without other files in its folder."""
    with explain_errors(f'Could not read "{folder}"', OSError):
        content = pack_folder(unwrap_folder(folder), _PROJECT_FILE_PATTERN)
    return import_project(workspace, content, str(folder))


def _validate_collection(collection: Collection, allow_any_encoder: bool) -> None:
    """Load every part of a collection, so that a damaged one raises now and not on some page."""
    collection.check_files()
    Corpus.from_table(collection.table, collection.view)
    if (template := collection.load_template()) is not None:
        store_template(collection, template, collection.metadata.template_name)
    current_steps = [
        collection.load_seed_set(seed_set_id).current_step
        for seed_set_id in collection.list_seed_set_ids()
    ]
    if not current_steps:
        raise ValueError("it has no seeds")
    for run_id, record in collection.load_run_records().items():
        if not record.deleted:
            model = collection.load_run(run_id).model
            if not allow_any_encoder:
                require_offered_encoder(model)
