"""A project or a model opens however a colleague's computer unzipped it or zipped it again."""

import io
import os
import zipfile

import pytest
from tickets import study_of

from sd2c_core import SD2CError
from sd2c_core.models import load_model, pack_model, unpack_model
from sd2c_core.reading import read_path
from sd2c_core.reading.files import read_content
from sd2c_core.workspace import Workspace, export_project, import_project, import_project_folder

LAYOUTS = {
    "folder": lambda name: [f"Tickets/{name}"],
    "two folders": lambda name: [f"Downloads/Tickets (1)/{name}"],
    "Finder": lambda name: [f"Tickets/{name}", f"__MACOSX/Tickets/._{name}", "Tickets/.DS_Store"],
    "Finder, no folder": lambda name: [name, f"__MACOSX/._{name}", ".DS_Store"],
    "Explorer": lambda name: [f"Tickets/{name}", "desktop.ini", "Tickets/runs/Thumbs.db"],
    "PowerShell": lambda name: [f"Tickets/{name}".replace("/", "\\"), "Tickets\\runs\\"],
}
"""For each of our files: its new path, and then what is added beside it."""
ON_DISK = [layout for layout in LAYOUTS if layout != "PowerShell"]


def list_files(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zip_again(content, layout, *more_names):
    files = dict.fromkeys(more_names, b"Call the courier")
    for name, data in list_files(content).items():
        path, *litter = LAYOUTS[layout](name)
        files |= {path: data} | dict.fromkeys(litter, b"")
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return zipped.getvalue()


def unzip(content, folder):
    zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
    return folder


@pytest.fixture(scope="module")
def project(tmp_path_factory, table, run):
    collection = study_of(tmp_path_factory.mktemp("ours"), table).collection
    collection.add_run(run)
    return export_project(collection)


@pytest.fixture(scope="module")
def model(run):
    return pack_model(run.model)


@pytest.fixture
def workspace(tmp_path):
    return Workspace.open(tmp_path / "theirs")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_one_that_was_zipped_again_opens_whole(project, model, workspace, layout):
    collection = import_project(workspace, zip_again(project, layout), "again.zip")
    assert list_files(export_project(collection)) == list_files(project)
    opened = unpack_model(zip_again(model, layout), "again.zip")
    assert list_files(pack_model(opened)) == list_files(model)


@pytest.mark.parametrize("layout", ON_DISK)
def test_one_that_was_unzipped_opens_whole(project, model, workspace, tmp_path, layout):
    folder = unzip(zip_again(project, layout), tmp_path / "project")
    os.utime(next(folder.rglob("table.parquet")), (0, 0))  # Some sync tools lose the date.
    collection = import_project_folder(workspace, folder)
    assert list_files(export_project(collection)) == list_files(project)
    opened = load_model(unzip(zip_again(model, layout), tmp_path / "model"))
    assert list_files(pack_model(opened)) == list_files(model)


def test_one_in_the_wrong_place_is_pointed_to_the_right_one(project, model, workspace, tmp_path):
    project, model = zip_again(project, "Finder"), zip_again(model, "Finder")
    for open_file in (read_content, unpack_model):
        with pytest.raises(SD2CError, match='is an SD2C project. Open it under "SD2C project"'):
            open_file(project, "again.zip")
    for open_folder in (read_path, load_model):
        with pytest.raises(SD2CError, match='is an SD2C project. Open it under "Local path"'):
            open_folder(unzip(project, tmp_path / "project"))
    with pytest.raises(SD2CError, match="is an SD2C model. Give it"):
        import_project(workspace, model, "again.zip")
    with pytest.raises(SD2CError, match="is an SD2C model. Give it"):
        read_path(unzip(model, tmp_path / "model"))


@pytest.mark.parametrize("name", ["notes.txt", "Tickets/notes.txt", "Tickets/../../notes.txt"])
def test_a_foreign_file_in_the_zip_is_named(project, workspace, name):
    with pytest.raises(SD2CError, match=f'did not put there: "{name}"'):
        import_project(workspace, zip_again(project, "folder", name), "again.zip")
    assert not workspace.list_collections()


def test_documents_beside_a_project_are_read_as_documents(project, tmp_path):
    content = zip_again(project, "folder", "a.txt", "b.txt")
    for result in (read_content(content, "all.zip"), read_path(unzip(content, tmp_path))):
        assert result.table["file"].tolist() == ["a.txt", "b.txt"]


def test_a_folder_that_lost_a_file_is_refused(project, workspace, tmp_path):
    folder = unzip(project, tmp_path / "project")
    next(folder.glob("seed_sets/*.json")).unlink()
    with pytest.raises(SD2CError, match="it has no seeds"):
        import_project_folder(workspace, folder)
    assert not workspace.list_collections()
