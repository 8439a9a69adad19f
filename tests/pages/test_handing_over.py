"""Test that work can be handed to a colleague before anything is trained."""

import io
import zipfile

import pytest
from tickets import SEEDS, study_of

from sd2c_core.workspace import list_studies

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seeds", [SEEDS, {}])
def test_a_project_without_a_run_is_downloaded_and_opens_unzipped(
    app, workspace, table, tmp_path, seeds
):
    ours = study_of(workspace.folder, table, seeds)
    app.does_jobs = False
    app.open("share")
    zipfile.ZipFile(io.BytesIO(app.download("Project"))).extractall(tmp_path / "Tickets-project")
    app.go_to("Collection")
    app.type("A file or a folder on this machine", str(tmp_path / "Tickets-project"))
    app.rerun()
    (copy,) = [other for other in workspace.list_collections() if other.id != ours.collection.id]
    assert copy.table.equals(ours.collection.table)
    assert list_studies(copy)[0].seeds == ours.seeds
