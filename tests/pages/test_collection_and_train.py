"""Test what the Collection and Train pages store and say."""

import numpy as np
import pytest
from tickets import SEEDS, mixed_tickets, study_of, tickets, trained

from sd2c_core.base.settings import Settings
from sd2c_core.workspace import Jobs, LabelActions, list_studies

pytestmark = pytest.mark.slow


def test_bad_input_gets_a_message(app):
    app.open("explore")
    app.expect_text("Open a collection first")
    app.go_to("Collection")
    app.upload("empty.csv", b"\n")
    app.expect_text("is empty")


def test_each_guess_about_a_file_is_shown_and_can_be_changed(app, workspace):
    rows = "".join(f"{row},Le café était déjà très froid\n" for row in range(9))
    app.open()
    app.upload("old.csv", f"a,b\nid,avis\n{rows}".encode("mac-roman"))
    app.expect_text("its encoding was guessed")
    app.choose("Encoding", "Central European")
    assert "café" not in workspace.list_collections()[0].table.iloc[-1, 1]
    app.choose("Encoding", "Western, Mac")
    app.choose("Header", "None")
    assert len(workspace.list_collections()[0].table) == 11
    app.choose("Header", "Row 2")
    (collection,) = workspace.list_collections()
    assert list(collection.table["avis"]) == ["Le café était déjà très froid"] * 9


def test_a_project_is_downloaded_and_opened_again(app, trained_study, workspace):
    app.open("share")
    project = app.download("Project")
    app.go_to("Collection")
    (panel,) = [tab for tab in app.page.tabs if tab.label == "SD2C project"]
    app.upload("project.zip", project, panel)
    _, opened = workspace.list_collections()
    assert list_studies(opened)[0].history.ids == trained_study.history.ids


def test_every_choice_about_reading_is_stored(app, workspace):
    trained(study := study_of(workspace.folder, mixed_tickets()))
    collection = study.collection
    app.open()
    app.type("Name", " ")
    app.expect_text("Not saved. A collection needs a name")
    app.type("Name", "Wards")
    app.choose("Language", "Dutch")
    app.choose("Choose rows by", "ward")
    app.choose("Keep rows where ward is", "A (")
    assert (collection.name, collection.view.where) == ("Wards", {"ward": ("A",)})

    for label in ("HTML", "Links", "Quoted replies", "Signatures"):
        app.tick(label)
    app.type("Your own stop words", "today")
    settings = collection.text_settings
    assert (settings.language, settings.stop_words) == ("nl", ("today",))
    switches = [value for name, value in vars(settings).items() if name.startswith("clean_")]
    assert switches == [False] * 4

    app.type("An answer that is only", "n/a, nope")
    settings = collection.text_settings
    assert set(settings.non_answers) == {"n/a", "nope"}
    app.click("Split into paragraphs")
    paragraphs = workspace.list_collections()[1]
    assert (paragraphs.name, paragraphs.text_settings) == ("Wards, paragraphs", settings)
    app.choose("Text column", "region")
    assert paragraphs.view.text_columns == ("text", "region")


def test_every_training_setting_is_stored_or_explained(app, study):
    app.open("train")
    app.type("Training steps", "many")
    app.expect_text("must be a whole number")
    app.choose("Method", "As published: doc-rep")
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


def test_training_again_is_offered_until_a_run_has_learned_from_the_labels(app, trained_study):
    run, offer = trained_study.previous_run, "are counted already"
    app.open("share")
    assert offer not in app.read_text()
    LabelActions(trained_study).move_documents(run, [0], run.seeds.clusters[2].key)
    for title in ("Train", "Check", "Share"):
        app.go_to(title)
        app.expect_text(offer)
    assert "out of date" not in app.read_text()
    app.click("Train again")
    app.expect_text("Run 2")
    assert offer not in app.read_text()


def test_the_topic_model_is_chosen_trained_mapped_and_given_a_wave(app, study):
    app.open("train")
    app.choose("Method", "stm")
    assert not app.list_widgets("text_input selectbox checkbox", "Batch size")
    assert not app.list_widgets("selectbox", "Mask")
    app.type("Sweeps", "12")
    app.click("Train")
    app.expect_text("Run 1 is ready")
    run = study.load_run(study.history.newest_id)
    assert (run.settings.method, len(run.losses)) == ("stm", 12)
    assert np.isfinite(run.coordinates).all() and len(np.unique(run.coordinates, axis=0)) > 100
    for page in ("Explore", "Review", "Share"):
        app.go_to(page)
    app.go_to("Seeds")
    app.expect_text("learns a topic model")

    wave = tickets(10, tuple(SEEDS), seed=5)
    Jobs(app.queue, study).add_wave(wave, "later.csv")
    app.rerun()
    clusters = study.load_run(study.history.newest_id).row_clusters
    assert list(clusters[: -len(wave)]) == list(run.row_clusters)
    assert (clusters[-len(wave) :] == wave["label"]).mean() > 0.9
