"""Test the Collection page, which opens and prepares texts, and the Train page."""

import pytest
from browser_driver import wait_until
from playwright.sync_api import expect

from sd2c_core.base.settings import Settings
from sd2c_core.workspace.jobs.queue import JobQueue
from sd2c_core.workspace.jobs.requests import TrainRequest
from sd2c_core.workspace.study import list_studies

pytestmark = pytest.mark.slow


def open_tab(app, name):
    app.page.get_by_role("tab", name=name).click()


def test_every_way_to_open_a_collection(app, workspace, table, tmp_path):
    app.open()
    open_tab(app, "Paste")
    app.click("Use these texts")
    app.expect_text("Paste some text first")
    app.page.get_by_role("textbox", name="One document a line").fill("one thing\nanother thing")
    app.click("Use these texts")
    table.to_csv(tmp_path / "local.csv", index=False)
    app.main.get_by_text("Open another collection").click()
    open_tab(app, "Local path")
    app.type("A file or a folder on this machine", str(tmp_path / "local.csv"))
    wait_until(lambda: len(workspace.list_collections()) == 2)
    assert [len(collection.table) for collection in workspace.list_collections()] == [2, len(table)]


def test_a_project_is_downloaded_and_opened_again(app, trained_study, workspace, tmp_path):
    app.open("share")
    app.download("Project").save_as(tmp_path / "project.zip")
    app.go_to("Collection")
    app.main.get_by_text("Open another collection").click()
    open_tab(app, "SD2C project")
    app.upload(tmp_path / "project.zip", app.main.get_by_role("tabpanel", name="SD2C project"))
    wait_until(lambda: len(workspace.list_collections()) == 2)
    assert list_studies(workspace.list_collections()[1])[0].history.ids == trained_study.history.ids


def test_every_choice_about_reading_is_stored(app, mixed_study, workspace):
    collection = mixed_study.collection
    app.open()
    app.type("Name", " ")
    app.expect_text("Not saved. A collection needs a name")
    app.type("Name", "Wards")
    app.choose("Language", "Dutch")
    app.choose("Correct a column", "ward")
    app.choose("Missing values", "Tiny")
    app.page.keyboard.press("Escape")
    app.expect_text('"ward" is read as missing in 7 rows')
    assert collection.metadata.columns["ward"].missing == ("Tiny",)

    open_tab(app, "Rows")
    app.choose("Choose rows by", "ward")
    app.page.keyboard.press("Escape")
    app.choose("Keep rows where ward is", "A (")
    app.page.keyboard.press("Escape")
    assert (collection.name, collection.view.where) == ("Wards", {"ward": ("A",)})

    open_tab(app, "Non-answers")
    app.main.get_by_role("textbox", name="An answer that is only").fill("n/a, nope")
    app.main.locator('[class*="st-key-repeated"] button:visible').first.click()
    wait_until(lambda: len(collection.text_settings.non_answers) == 3)
    open_tab(app, "Cleaning")
    for label in ("HTML", "Links", "Quoted replies", "Signatures"):
        app.tick(label)
    app.type("Your own stop words", "today")
    settings = collection.text_settings
    assert (settings.language, settings.stop_words) == ("nl", ("today",))
    assert {"n/a", "nope"} < set(settings.non_answers)
    switches = [value for name, value in vars(settings).items() if name.startswith("clean_")]
    assert switches == [False] * 4

    open_tab(app, "Long documents")
    app.click("Split into paragraphs")
    paragraphs = workspace.list_collections()[1]
    assert (paragraphs.name, paragraphs.text_settings) == ("Wards, paragraphs", settings)
    app.choose("Text column", "region")
    app.page.keyboard.press("Escape")
    assert paragraphs.view.text_columns == ("text", "region")
    open_tab(app, "Remove")
    app.tick("Remove this collection")
    app.find_button("Remove for good").dblclick()
    wait_until(lambda: workspace.list_collections() == [collection])


def test_every_training_setting_is_stored_or_explained(app, study):
    app.open("train")
    app.main.get_by_text("Advanced settings").click()
    app.type("Training steps", "many")
    app.expect_text("must be a whole number")
    app.page.get_by_role("textbox", name="Or another encoder").fill("own.vec")
    app.choose("Method", "As published: doc-rep")
    assert study.settings.encoder == "own.vec"
    choices = {"Encoder": "fasttext", "Device": "cpu", "Mask": "smooth", "Precision": "float32"}
    for label, choice in choices.items():
        app.choose(label, choice)
    typed = {
        "Pretraining epochs": ("pretrain_epochs", 2),
        "Fine-tuning epochs": ("epochs", 3),
        "Learning rate": ("learning_rate", 0.01),
        "λ for clustering": ("lambda_clustering", 0.2),
        "λ for the constraint": ("lambda_constraint", 0.3),
        "α": ("alpha", 50),
        "Doc's share in doc-rep": ("doc_share", 0.4),
        "Hidden layers": ("hidden", 16),
        "Random state": ("random_state", 7),
        "Batch size": ("batch_size", 32),
        "Word vector size": ("vector_size", 12),
        "Window": ("window", 4),
        "Word vector epochs": ("vector_epochs", 6),
    }
    for label, (_, value) in typed.items():
        app.type(label, str(value))
    expected = dict(typed.values()) | {label.lower(): choice for label, choice in choices.items()}
    assert study.settings == study.settings.apply_changes(expected)
    app.click("Back to the defaults")
    assert study.settings == Settings(text=study.collection.text_settings)


def test_cancel_stops_a_run_and_the_one_asked_for_behind_it(app, study, workspace):
    study.update_settings(steps=10**6)
    app.open("seeds")
    app.find_button("Train", app.main).dblclick()
    app.expect_text("Training on the")
    app.go_to("Seeds")
    app.type("Seed words", "invoice, fee", app.open_card(0))
    app.click("Train", app.main)
    app.expect_text("Waiting behind it")
    app.find_button("Cancel").click()
    app.expect_text("Training was cancelled")
    jobs = JobQueue(workspace).find_jobs(TrainRequest, seed_set=study.id)
    assert [job.read_status().state for job in jobs] == ["cancelled"] * 2
    study.update_settings(steps=20)
    app.click("Train", app.main)
    expect(app.main.get_by_text("Run 1 is ready")).to_be_visible()


def test_each_guess_about_a_file_is_shown_and_can_be_changed(app, workspace, tmp_path):
    rows = "".join(f"{row},Le café était déjà très froid\n" for row in range(9))
    (tmp_path / "old.csv").write_bytes(f"a,b\nid,avis\n{rows}".encode("mac-roman"))
    app.open()
    app.upload(tmp_path / "old.csv")
    app.expect_text("its encoding was guessed")
    app.choose("Encoding", "Central European")
    assert "café" not in workspace.list_collections()[0].table.iloc[-1, 1]
    app.choose("Encoding", "Western, Mac")
    app.choose("Header", "None")
    assert len(workspace.list_collections()[0].table) == 11
    app.choose("Header", "Row 2")
    (collection,) = workspace.list_collections()
    assert list(collection.table["avis"]) == ["Le café était déjà très froid"] * 9
