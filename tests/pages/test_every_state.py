"""Open every part of every page, and take every download, in each state that a study can be in.

A few studies cover every pair of states between them. The pages run in Streamlit's AppTest, without
a browser and without a worker. Their parts are found from the widgets that they draw, so a new
panel is covered without a change here. The German words are model-written.
"""

import pickle
import random
import re
import traceback
from functools import cache, partial
from itertools import combinations, count
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pytest
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.testing.v1 import AppTest
from tickets import SEEDS, THEMES, move, study_of, tickets, trained

from pages.shared.tab import Click, TabState
from sd2c_core.base.settings import PUBLISHED_METHODS
from sd2c_core.counting import audit
from sd2c_core.findings import Rating
from sd2c_core.labels import NO_MARK, UNREAD_MARK, YES_MARK, LabelAction
from sd2c_core.seeds import Seeds, hash_definitions
from sd2c_core.workspace import (
    AnnotationView,
    JobQueue,
    LabelActions,
    ReportActions,
    RunView,
    Study,
    SuggestionActions,
    Workspace,
    import_project,
    list_studies,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quick_app_tests")]

ROOT = Path(__file__).parents[2]
PAGES = ["app.py", *(f"pages/{path.name}" for path in sorted(ROOT.glob("pages/[a-z]*.py")))]
PROJECTS = {
    "format 1": ROOT / "tests/released/format-1/messy/project.zip",
    "format 2": ROOT / "tests/released/format-2/rich-project.zip",
}
DIALOG_BUTTONS = ("Suggest clusters", "What am I missing?")
CLUSTER_MENU = "Cluster"
"""Several panels have a menu with this label, and each must show every cluster."""
FORMAT_1_REFUSAL = "This result is from before SD2C gave chances. Train again first."
QUICK_PUBLISHED = {"method": "doc-c", "pretrain_epochs": 1, "epochs": 1, "hidden": (16,)}
GERMAN_THEMES = {
    "Billing": "Rechnung Erstattung Zahlung Beleg Preis Gebühr Abbuchung Rabatt Mahnung Betrag",
    "Delivery": "Paket Bote verspätet Sendung Lager Haustür Versand Lieferwagen Depot Karton",
    "Login": "Passwort Anmeldung gesperrt Konto Benutzer Bestätigung Browser Sitzung Code Zugang",
    "Food": "Pizza lecker Salat Küche scharf Nachtisch Speisekarte Kellner Suppe Brot",
}
GERMAN = dict(
    zip(" ".join(THEMES.values()).split(), " ".join(GERMAN_THEMES.values()).split(), strict=True)
)
NESTED_SEEDS = {
    "Orders": {"Billing": SEEDS["Billing"], "Delivery": SEEDS["Delivery"]},
    "Login": SEEDS["Login"],
    "Food": {"Food": ["pizza", "salad"], "Soup": ["soup"], "Bread": ["bread"]},
}


class Case(NamedTuple):
    study: Study
    row_filter: dict[str, list[str]]
    origin: str = ""
    """The format of the released project that the study was opened from, if any."""


def has_seeded_parent(seeds):
    return any(seeds.clusters[position].words for position in seeds.children)


def has_split_child(seeds):
    return any(len(seeds.ancestors[position]) > 1 for position in seeds.subclusters)


def shows_preview(study):
    run = study.previous_run
    return bool(study.seeds.clusters and (run is None or study.list_changes_since(run)))


STATES = {
    "no seeds": lambda case: not case.study.seeds.clusters,
    "a preview": lambda case: shows_preview(case.study),
    "a parent with seeds": lambda case: has_seeded_parent(case.study.seeds),
    "a parent without seeds": lambda case: case.study.seeds.rollup_parents,
    "a split": lambda case: has_split_child(case.study.seeds),
    "a lock": lambda case: case.study.seeds.locked_clusters,
    "waves": lambda case: case.study.collection.view.waves,
    "weights": lambda case: case.study.collection.metadata.survey.weight,
    "a filter": lambda case: case.row_filter,
    "German": lambda case: case.study.settings.text.language == "de",
    "a published method": lambda case: case.study.settings.method in PUBLISHED_METHODS,
    "a language model's labels": lambda case: case.study.labels.readers,
    "format 1": lambda case: case.origin == "format 1",
    "format 2": lambda case: case.origin == "format 2",
}
NEED_SEEDS = ("a preview", "a parent with seeds", "a parent without seeds", "a split", "a lock")
IMPOSSIBLE_PAIRS = {("format 1", "format 2"), *(("no seeds", state) for state in NEED_SEEDS)}


def translate(text):
    return " ".join(GERMAN.get(word, word) for word in text.replace("The ", "Die ").split())


def translate_seeds(seeds):
    return {
        name: translate_seeds(words) if isinstance(words, dict) else list(map(translate, words))
        for name, words in seeds.items()
    }


def make_table(seed, is_german=False):
    rng, table = random.Random(seed), tickets(30, seed=seed)
    table = pd.concat([table, table[:5], table[:1].assign(text="")], ignore_index=True)
    return table.assign(
        text=table["text"].map(translate) if is_german else table["text"],
        weight=[rng.choice([0.5, 1, 2]) for _ in table.index],
        stars=[rng.randint(1, 5) for _ in table.index],
    )


def start_study(folder, is_german=False):
    """Return an untrained study with both kinds of parent, a second wave and weights."""
    seeds = translate_seeds(NESTED_SEEDS) if is_german else NESTED_SEEDS
    study = study_of(folder, make_table(0, is_german), seeds)
    study.collection.update_text_settings(language="de" if is_german else "en")
    study.collection.add_wave(make_table(1, is_german), "Autumn")
    ReportActions(study).set_survey(weight="weight")
    return study


def open_project(folder, origin):
    content = PROJECTS[origin].read_bytes()
    return list_studies(import_project(Workspace.open(folder), content, "project.zip"))[0]


def split_and_lock(study, to_split="Billing", to_lock="Login"):
    SuggestionActions(study).split_cluster(study.seeds[to_split].key, 2)
    study.set_lock(study.seeds[to_lock].key, True)


def add_labels(study):
    """Give the newest run a move, an answer for each cluster, and a check that counts."""
    view = RunView.from_study(study, study.history.newest_id)
    run, actions = view.run, LabelActions(study)
    clusters = [run.seeds.clusters[position] for position in run.seeds.labellable_names]
    move(study, [0], study.seeds["Soup"].key, on_locked="replace")
    ids = run.document_ids.tolist()
    actions.add_training_labels({cluster: {ids[1]: False} for cluster in clusters})
    drawn = AnnotationView(view).audit_sampler.list_next_documents(40).tolist()
    actions.add_audit_labels(
        {
            run.seeds.clusters[position]: {
                ids[document]: bool(run.assignment.mentions[document, position])
                for document in drawn
            }
            for position in run.seeds.labellable_names
        }
    )


def add_model_labels(study):
    """Have a model read the first file's texts, fail on a few, and now and then disagree."""
    run, rng = study.load_run(study.history.newest_id), random.Random(0)
    first_rows = run.document_of_row[: len(run.document_of_row) // 2]
    documents = sorted(set(first_rows[first_rows >= 0].tolist()))

    def answer(document, position):
        if document in documents[:3]:
            return UNREAD_MARK
        is_yes = run.assignment.mentions[document, position] != (rng.random() < 0.1)
        return YES_MARK if is_yes else NO_MARK

    action = LabelAction(
        "reading",
        "Read by a model",
        source="<b>*made-up*",
        definitions=hash_definitions(run.seeds),
        documents=tuple(run.document_ids[documents].tolist()),
        marks={
            run.seeds.clusters[position].key: "".join(answer(d, position) for d in documents)
            for position in run.seeds.labellable_names
        },
    )
    study.collection.update_seed_set(study.id, lambda seed_set: seed_set.push_action(action))


def make_format_1_survey(folder):
    """Return the format 1 study with a wave, weights, German, and a published method."""
    study = open_project(folder, "format 1")
    collection = study.collection
    collection.add_wave(collection.table[:60], "Autumn")
    ReportActions(study).set_survey(weight="id")  # It is the only column of numbers.
    collection.update_text_settings(language="de")
    study.update_settings(**QUICK_PUBLISHED)
    return study


def build_first_preview(folder):
    return Case(start_study(folder), {})


def build_guided_run(folder):
    study = start_study(folder)
    trained(study)
    add_model_labels(study)
    split_and_lock(study)
    study.set_counts_mentions(True)
    trained(study)
    add_labels(study)
    ReportActions(study).update_options(rating=Rating("stars"))
    return Case(study, {})


def build_german_published_run(folder):
    study = start_study(folder, is_german=True)
    study.update_settings(**QUICK_PUBLISHED, vector_size=8)
    trained(study)
    split_and_lock(study)
    trained(study)
    add_labels(study)
    return Case(study, {"region": ["North"]})


def build_edited_format_1(folder):
    study = make_format_1_survey(folder)
    add_model_labels(study)
    first, second, third, *_ = study.seeds.clusters
    for cluster in (first, second, third):
        study.set_lock(cluster.key, cluster == third)
    study.set_parent(first.key, "Both")
    study.set_parent(second.key, "Both")
    parts = Seeds.from_dict({f"Part {word}": [word] for word in first.words[:2]})
    study.edit_seeds(lambda seeds: seeds.split_cluster(first.key, parts))
    return Case(study, {"Ward": ["A"]}, "format 1")


def build_new_seed_set_of_format_1(folder):
    collection = make_format_1_survey(folder).collection
    study = Study(collection, collection.add_seed_set("Empty"))
    study.update_settings(**QUICK_PUBLISHED)
    return Case(study, {"Ward": ["A"]}, "format 1")


def build_edited_format_2(folder):
    study = open_project(folder, "format 2")
    SuggestionActions(study).split_cluster(study.seeds["Billing"].key, 2)
    study.collection.update_text_settings(language="de")
    study.update_settings(**QUICK_PUBLISHED)
    return Case(study, {"region": ["North"]}, "format 2")


def build_emptied_format_2(folder):
    study = open_project(folder, "format 2")
    add_model_labels(study)
    study.replace_clusters(Seeds(), on_locked="replace")
    return Case(study, {}, "format 2")


BUILDERS = {
    "a first preview": build_first_preview,
    "a guided run": build_guided_run,
    "a German run of a published method": build_german_published_run,
    "format 1 with edits": build_edited_format_1,
    "format 1 with a new seed set": build_new_seed_set_of_format_1,
    "format 2 with edits": build_edited_format_2,
    "format 2 without its clusters": build_emptied_format_2,
}


@pytest.fixture(scope="module")
def load_case(tmp_path_factory):
    """Return a function that gives a case by name, and builds it only once."""
    return cache(lambda name: BUILDERS[name](tmp_path_factory.mktemp("study")))


@pytest.fixture(autouse=True)
def each_count_estimated_once(monkeypatch):
    """Every rerun of a page draws the same estimates from the same ticks, which is slow."""
    estimate, estimates = audit.estimate_prevalence, {}

    def remembered(*args, **kwargs):
        if (key := pickle.dumps((args, kwargs))) not in estimates:
            estimates[key] = estimate(*args, **kwargs)
        return estimates[key]

    monkeypatch.setattr(audit, "estimate_prevalence", remembered)


class Tour:
    """A Tour goes through the app in one browser tab, and notes whatever fails."""

    def __init__(self, case, caplog):
        self.caplog = caplog
        self.tab = TabState()
        self.tab.values |= {
            "collection": case.study.collection.id,
            "seed_set": case.study.id,
            ("where", case.study.collection.id): dict(case.row_filter),
        }
        self.app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=300)
        self.app.session_state["tab"] = self.tab
        self.place = ""
        self.tried_menus = set()
        self.failures = {}
        """Where each failure was first met, by its description."""
        self.downloads = {}
        """The place and the data function of each download, by its file's name."""

    def offer_download(self, make_data, file_name):
        self.downloads.setdefault(file_name, (self.place, make_data))

    def visit_page(self, page):
        self.place = page
        self.app.switch_page(page)
        self.draw()
        self.open_dialogs()
        self.visit_panels(page, seen=set())
        if page == "pages/present.py":
            self.turn_slides()

    def visit_panels(self, place, seen):
        """Visit each option of each segmented control, and those of any control inside it."""
        labels = [control.label for control in self.app.segmented_control]
        new_labels = [label for label in labels if label not in seen]
        if not new_labels:
            self.try_choices()
        for label in new_labels:
            for option in self.find_control(label).options:
                self.place = f"{place}, {option}"
                if self.find_control(label).formatted_values != [option]:
                    self.find_control(label).set_value(option)
                    self.draw()
                self.visit_panels(self.place, seen | set(labels))

    def find_control(self, label):
        return next(control for control in self.app.segmented_control if control.label == label)

    def try_choices(self):
        """Turn on each toggle, and show each row of a list and each option of a menu.

        All menus move on together, which takes no more reruns than the longest needs alone.
        """
        tried_here = set()
        for turn in count():
            rows, menus = self.list_links("pick"), self.list_menus()
            toggles = [toggle for toggle in self.app.toggle if not toggle.value]
            tried_here |= menus.keys() - {CLUSTER_MENU}
            actions = [self.tab.links[row] for row in rows[turn : turn + 1]]
            actions += [
                partial(field.save, field.stored, option)
                for field in menus.values()
                for option, _ in field.options[turn : turn + 1]
                if option != field.stored
            ]
            if actions or toggles:
                self.tab.clicks.extend(map(Click, actions))
                for toggle in toggles:
                    toggle.set_value(True)
                self.draw()
            elif turn > 0 and all(turn >= len(field.options) for field in menus.values()):
                self.tried_menus |= tried_here
                return

    def list_menus(self):
        """Return by label each untried menu that changes only what this browser tab shows."""
        return {
            label: field
            for (scope, label), field in self.tab.fields.items()
            if (scope in self.tab.values or label == CLUSTER_MENU)
            and label not in self.tried_menus
            and field.options
            and not isinstance(field.stored, list)
        }

    def list_links(self, css_class):
        markup = "".join(element.proto.body for element in self.app.get("html"))
        return re.findall(f'<button class="sd-{css_class}"[^>]* data-link="([^"]*)"', markup)

    def open_dialogs(self):
        for token in self.list_links("open")[:1]:
            self.tab.clicks.append(Click(self.tab.links[token]))
            self.draw()
        for label in DIALOG_BUTTONS if self.place == "pages/explore.py" else ():
            self.tab.close_dialog()
            self.click(label)
        if self.tab.dialog:
            self.tab.close_dialog()
            self.draw()

    def turn_slides(self):
        counters = (re.fullmatch(r"1 of (\d+)", caption.value) for caption in self.app.caption)
        for _ in range(1, max((int(counter[1]) for counter in counters if counter), default=0)):
            self.click("Next")

    def click(self, label):
        for button in [button for button in self.app.button if button.label == label][:1]:
            button.click()
            self.draw()

    def draw(self):
        self.caplog.clear()
        self.app.run()
        crashes = [record.exc_text for record in self.caplog.records if record.exc_text]
        crashes += ["\n".join([*error.stack_trace, error.message]) for error in self.app.exception]
        for failure in crashes or [error.value for error in self.app.error]:
            self.note_failure(failure)

    def take_downloads(self):
        for file_name, (place, make_data) in self.downloads.items():
            self.place = f"{place}, {file_name}"
            try:
                assert make_data()
            except Exception:
                self.note_failure(traceback.format_exc())

    def note_failure(self, description):
        self.failures.setdefault("\n".join(description.splitlines()[-10:]), self.place)


def test_the_studies_cover_every_pair_of_states(load_case):
    covered = set()
    for name in BUILDERS:
        case = load_case(name)
        covered |= set(combinations([state for state in STATES if STATES[state](case)], 2))
    assert covered == set(combinations(STATES, 2)) - IMPOSSIBLE_PAIRS


@pytest.mark.parametrize("name", BUILDERS)
def test_no_page_and_no_download_fails(name, load_case, monkeypatch, caplog):
    case = load_case(name)
    tour = Tour(case, caplog)

    def add_deferred(manager, make_data, *args, file_name, **kwargs):
        tour.offer_download(make_data, file_name)
        return file_name

    monkeypatch.setenv("SD2C_WORKSPACE", str(case.study.collection.folder.parents[1]))
    monkeypatch.setattr(JobQueue, "ensure_worker", lambda *args, **kwargs: None)
    monkeypatch.setattr(JobQueue, "spawn_process", lambda *args, **kwargs: None)
    monkeypatch.setattr(MediaFileManager, "add_deferred", add_deferred)
    for page in PAGES:
        tour.visit_page(page)
    tour.take_downloads()
    if case.origin == "format 1" and case.study.history.ids:
        assert tour.failures.pop(FORMAT_1_REFUSAL) == "pages/check.py"
    assert not tour.failures, "\n\n".join(f"{at}:\n{what}" for what, at in tour.failures.items())
    if case.study.history.ids:
        endings = {Path(file_name).suffix for file_name in tour.downloads}
        assert {".csv", ".xlsx", ".html", ".pptx", ".zip"} <= endings
