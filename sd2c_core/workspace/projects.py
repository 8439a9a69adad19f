"""A collection with its seeds and runs, or a model, as one zip file to hand over."""

import io
import re
import shutil
import tempfile
import zipfile
from pathlib import Path

from sd2c_core.base.atomic import written_whole
from sd2c_core.base.errors import SD2CError, explained
from sd2c_core.models.files import load_model, save_model
from sd2c_core.models.model import Model
from sd2c_core.reading import limits
from sd2c_core.reading.corpus import Corpus
from sd2c_core.workspace.runs import load_run
from sd2c_core.workspace.workspace import Collection, Workspace, entries, new_id

_ID = r"[0-9a-z][0-9a-z-]{0,63}"
_MODEL_FILE = r"(?:model\.json|[a-z][a-z0-9_.]{0,60}\.npy)"
_PROJECT_FILE = (
    rf"collection\.json|table\.parquet|seed_sets/{_ID}\.json"
    rf"|runs/{_ID}/(?:run\.json|[a-z][a-z0-9_.-]{{0,60}}\.npy|model/{_MODEL_FILE})"
)
_ARRAY_RATIO = 1100  # arrays of zeros pack as far as a zip can


def export_project(collection: Collection) -> bytes:
    return _packed(collection.folder, _PROJECT_FILE)


def import_project(workspace: Workspace, content: bytes, name: str) -> Collection:
    """Only files with the names that SD2C writes are accepted, and each must open."""
    collection = workspace.collection(new_id())
    with (
        written_whole(collection.folder) as draft,
        explained(f'"{name}" is not a whole SD2C project'),
    ):
        _unpack(content, name, _PROJECT_FILE, draft)
        staged = Collection(draft)
        Corpus.of(staged.table, staged.view)
        if not (staged.name and staged.text_settings and staged.seed_sets()):
            raise ValueError("it has no seeds")
        for folder in entries(draft / "runs"):
            load_run(folder)
    return collection


def pack_model(model: Model) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        save_model(model, Path(scratch) / "model")
        return _packed(Path(scratch) / "model", _MODEL_FILE)


def unpack_model(content: bytes, name: str) -> Model:
    with tempfile.TemporaryDirectory() as scratch, explained(f'"{name}" is not an SD2C model'):
        _unpack(content, name, _MODEL_FILE, Path(scratch))
        return load_model(Path(scratch))


def _packed(folder: Path, allowed: str) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(folder.rglob("*")):
            if re.fullmatch(allowed, name := path.relative_to(folder).as_posix()):
                archive.write(path, name)
    return packed.getvalue()


def _unpack(content: bytes, name: str, allowed: str, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.check_archive(archive, name, _ARRAY_RATIO)
        members = [member for member in archive.infolist() if not member.is_dir()]
        if foreign := [
            member.filename for member in members if not re.fullmatch(allowed, member.filename)
        ]:
            raise SD2CError(f'"{name}" holds a file that SD2C did not put there: "{foreign[0]}".')
        for member in members:
            (folder / member.filename).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as packed, (folder / member.filename).open("wb") as file:
                shutil.copyfileobj(packed, file)
