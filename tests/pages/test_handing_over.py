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
    app.expect_toast('Opened the project "Tickets" as a new collection.')
    app.rerun()
    (copy,) = [other for other in workspace.list_collections() if other.id != ours.collection.id]
    assert copy.table.equals(ours.collection.table)
    assert list_studies(copy)[0].seeds == ours.seeds


def test_removing_one_of_two_collections_that_look_alike_is_confirmed(app, workspace, table):
    kept, _ = (study_of(workspace.folder, table).collection for _ in range(2))
    app.does_jobs = False
    app.open()
    app.tick("Remove this collection from the workspace, with its seeds and runs")
    app.click("Remove for good")
    app.expect_toast('Removed the collection "Tickets".')
    assert workspace.list_collections() == [kept]


def test_a_reload_shows_the_same_seed_set_after_a_visit_to_another_collection(
    app, workspace, table
):
    study_of(workspace.folder, table, name="Theirs")
    ours = study_of(workspace.folder, table, name="Ours").collection
    ours.add_seed_set("Sentiment")
    app.does_jobs = False
    app.open("share")
    app.choose("Seed set", "Sentiment")
    app.choose("Collection", "Theirs")
    app.choose("Collection", "Ours")
    shown = app.tab.values["seed_set"]
    app.open("share")
    assert app.tab.values["seed_set"] == shown
