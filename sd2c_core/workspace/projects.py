"""A collection with its seeds and runs, as one zip file to hand over."""

from sd2c_core.base.atomic import written_whole
from sd2c_core.base.errors import explained
from sd2c_core.models.archives import packed, unpack
from sd2c_core.models.files import MODEL_FILE
from sd2c_core.reading.corpus import Corpus
from sd2c_core.reading.recognising import refuse_our_zips
from sd2c_core.workspace.collection import Collection
from sd2c_core.workspace.folders import ID, new_id
from sd2c_core.workspace.work import require_offered_encoder
from sd2c_core.workspace.workspace import Workspace

_PROJECT_FILE = (
    rf"collection\.json|table\.parquet|waves/{ID}\.parquet|seed_sets/{ID}\.json"
    rf"|runs/{ID}/(?:run\.json|[a-z][a-z0-9_.-]{{0,60}}\.npy|model/{MODEL_FILE})"
)


def export_project(collection: Collection) -> bytes:
    with collection.locked():
        return packed(collection.folder, _PROJECT_FILE)


def import_project(
    workspace: Workspace, content: bytes, name: str, any_encoder: bool = True
) -> Collection:
    """Only files with the names that SD2C writes are accepted, and each must open."""
    collection = workspace.collection(new_id())
    with (
        written_whole(collection.folder) as draft,
        explained(f'"{name}" is not a whole SD2C project'),
    ):
        refuse_our_zips(content, name, but="project")
        unpack(content, name, _PROJECT_FILE, draft)
        staged = Collection(draft)
        Corpus.of(staged.table, staged.view)
        if not [staged.seed_set(id_).step for id_ in staged.seed_set_ids()]:
            raise ValueError("it has no seeds")
        for id_, record in staged.run_records().items():
            if not record.deleted:
                model = staged.run(id_).model
                if not any_encoder:
                    require_offered_encoder(model)
    return collection
