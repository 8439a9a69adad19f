"""A language model judges the tone of mentions. The replies here are model-written."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from browser_driver import wait_until
from stand_in import StandIn, answer_by_themes, make_error, read_items, write_reply
from tickets import BILLING, SEEDS, study_of, tickets, trained

from sd2c_core.base import SD2CError
from sd2c_core.base.progress import ignore_progress
from sd2c_core.findings import TONES, Deck, convert_verdicts
from sd2c_core.findings import tone as built_in
from sd2c_core.llm import ChatModel, ToneQuestions, hash_tone_asker
from sd2c_core.workspace import (
    CANCELLED,
    DONE,
    JobQueue,
    Jobs,
    ReportActions,
    RunView,
    ToneActions,
    Workspace,
    export_project,
    import_project,
    list_studies,
)

TONE_BY_WORD = {"refund": "positive", "late": "negative", "locked": "mixed"}
BOTH = "The refund invoice was right but the parcel courier was late says ann@example.com"
LONG = f"late parcel courier {'depot van ' * 500} refund invoice"


def is_about_tone(prompt):
    return "# Tones" in prompt


def judge(prompt):
    """Give a text the tone of its first telling word, if that belongs to the subject."""
    if not is_about_tone(prompt):
        return answer_by_themes(prompt)
    subject = prompt.split("# Subject\n")[1].split('"')[1]
    word = dict(zip(SEEDS, TONE_BY_WORD, strict=True)).get(subject, "refund")
    return write_reply(
        (item["id"], [TONE_BY_WORD[word] if word in item["text"].split() else "neutral"])
        for item in read_items(prompt)
    )


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    table = pd.DataFrame({"text": [*tickets(40)["text"], LONG, BOTH]})
    seeds = {"Orders": {name: SEEDS[name] for name in ("Billing", "Delivery")}}
    study = study_of(tmp_path_factory.mktemp("tone"), table, seeds | {"Login": SEEDS["Login"]})
    trained(study)
    return export_project(study.collection)


class Session:
    """A Session is a fresh workspace with a project in it."""

    def __init__(self, folder, project):
        self.queue = JobQueue(Workspace.open(folder))
        (self.study,) = list_studies(import_project(self.queue.workspace, project, "tone.zip"))
        self.actions = ToneActions(self.queue, self.study)

    @property
    def view(self):
        return RunView.from_study(self.study, self.study.history.newest_id)

    def start(self, server):
        self.actions.start_reading(ChatModel(server.model, server.url), self.view.tone_questions)
        return Jobs(self.queue, self.study).find_tone_job()

    def read(self, server):
        job = self.start(server)
        wait_until(lambda: not job.read_status().is_active)
        return job.read_status()

    def export(self):
        return pd.read_csv(io.BytesIO(self.view.export_table(".csv")), keep_default_na=False)


@pytest.fixture
def session(tmp_path, project):
    return Session(tmp_path / "workspace", project)


def test_each_mention_gets_its_own_tone_and_a_heading_joins_them(session):
    with StandIn(judge) as server:
        view = session.view
        first = view.tone_questions.write_first_prompt(view.load_verdicts(""), context="")
        assert session.read(server).state == DONE
    assert first in server.prompts
    assert not any("ann@" in prompt or '\n"Orders"' in prompt for prompt in server.prompts)
    rows = session.export()
    columns = ["tone: Billing", "tone: Delivery", "tone: Orders", "tone: Login", "tone_by"]
    # In the long text, the part without a telling word is neutral, and the other part decides.
    for row in (-1, -2):
        assert list(rows[columns].iloc[row]) == ["positive", "negative", "unclear", "", "stand-in"]
    billing = rows[rows["tone: Billing"] != ""]
    expected = np.where(billing["text"].str.contains("refund"), "positive", "unclear")
    assert list(billing["tone: Billing"]) == list(expected)
    assert set(rows["tone: Login"]) == {"", "unclear"}


def test_the_report_names_the_model_and_its_neutral(session):
    with StandIn(judge, model="<b>m</b>") as server:
        session.read(server)
    view = session.view
    (slide,) = (slide for slide in Deck(view.evidence).all_findings if slide.key == "tone")
    assert "The language model <b>m</b> judged" in slide.detail
    assert "Neutral or unclear" in [series.name for series in slide.panels[0].content.series]
    assert set(view.evidence.build_sheets()["Tone"]["judged by"]) == {"<b>m</b>"}
    report = view.export_report()
    assert "<b>m</b>" not in report and "language model &lt;b&gt;m&lt;/b&gt; judged" in report


def test_corrections_win_and_the_two_sources_never_mix(session, monkeypatch):
    monkeypatch.setattr(built_in, "predict_tones", lambda texts, *_: np.zeros(len(texts), int))
    view = session.view
    cache = session.study.collection.cache
    built_in.compute_tones(view.features.documents, view.run, cache, "cpu", ignore_progress)
    session.actions.choose_source(is_language_model=True)
    assert session.view.tones is None
    with StandIn(judge) as server:
        session.read(server)
    last = int(view.run.document_ids[view.run.document_of_row[-1]])
    ReportActions(session.study).correct_tone(view.run.seeds["Billing"].key, last, "negative")
    by_model = session.export()
    assert by_model["tone: Billing"].iloc[-1] == "negative"

    session.actions.choose_source(is_language_model=False)
    rows = session.export()
    assert set(rows["tone: Login"]) == {"", "positive"} and "tone_by" not in rows
    assert rows["tone: Billing"].iloc[-1] == "negative"
    session.actions.choose_source(is_language_model=True)
    assert session.export().equals(by_model)


def test_a_spent_quota_loses_nothing_and_replies_travel_in_a_project(session, tmp_path):
    answered = []

    def note_and_judge(prompt):
        answered.extend((prompt.split("# Tones")[0], item["text"]) for item in read_items(prompt))
        return judge(prompt)

    def spend(request):
        is_login = '\n"Login"' in request.prompt
        return make_error(402, "No credit is left") if is_login else None

    with StandIn(note_and_judge, spend) as server:
        assert "quota" in session.read(server).reason
        assert session.view.evidence.tone_table["not read"].any()
        moved = Session(tmp_path / "another", export_project(session.study.collection))
        assert np.array_equal(moved.view.tones, session.view.tones)
        server.fault = lambda request: None
        assert moved.read(server).state == DONE
        n_requests = len(server.requests)
        moved.read(server)
    assert len(server.requests) == n_requests and len(set(answered)) == len(answered)
    assert not moved.view.evidence.tone_table["not read"].any()


def test_a_reading_that_hangs_can_be_cancelled(session):
    with StandIn(judge) as server:
        server.fault = server.hang
        job = session.start(server)
        with pytest.raises(SD2CError, match="being read already"):
            session.start(server)
        job.cancel()
        assert job.read_status().state == CANCELLED and session.view.tones is None


def test_a_mention_without_a_usable_reply_is_unread_and_never_neutral(session):
    def skip_one(prompt):
        items = read_items(prompt)
        return write_reply((i["id"], ["sad" if "says" in i["text"] else "negative"]) for i in items)

    with StandIn(skip_one) as server:
        (warning,) = session.read(server).result["warnings"]
    assert "no tone for 2 mentions" in warning and '"sad"' in warning
    assert set(session.export().filter(like="tone").iloc[-1]) == {""}


def test_a_model_that_gives_no_tones_is_stopped(session):
    with StandIn(lambda prompt: write_reply((i["id"], []) for i in read_items(prompt))) as server:
        assert "in a row got no tone" in session.read(server).reason
    assert session.view.tones is None


def test_only_a_new_name_or_note_is_asked_about_again(run, features, tmp_path):
    texts = features.documents.texts
    with StandIn(judge) as server:
        llm = ChatModel(server.model, server.url)
        verdicts, _ = ToneQuestions(texts, run).ask(llm, tmp_path / "1.jsonl", ignore_progress)
    assert TONES[convert_verdicts(verdicts, run)[:, BILLING].max()] == "unclear"

    def list_open_clusters(llm=llm, **changes):
        edited = replace(run, seeds=run.seeds.edit_cluster(BILLING, **changes))
        questions = ToneQuestions(texts, edited)
        return (
            questions.mark_open(questions.load_verdicts(tmp_path, hash_tone_asker(llm)))
            .any(axis=0)
            .tolist()
        )

    assert list_open_clusters(words=("fee",)) == [False, False, False]
    assert list_open_clusters(note="Only fees.") == [True, False, False]
    assert list_open_clusters(ChatModel("other", server.url)) == [True] * 3


def test_the_command_gives_tone_in_any_language_unless_a_budget_forbids_it(sd2c):
    with StandIn(judge) as server:
        line = "fit tickets.csv --seeds seeds.txt --output a.csv --tone --mentions --language de"
        line += f" --set steps=40 --llm stand-in --llm-url {server.url}"
        within_budget = sd2c(line, "--llm-budget", 50)
        assert "built-in model, and not from stand-in" in within_budget.err
        assert len(set(server.texts)) == 50 and not any(map(is_about_tone, server.prompts))
        assert "stand-in gave the tone of" in sd2c(line).err
    rows = pd.read_csv("a.csv", keep_default_na=False)
    is_negative = (rows["mentions: Delivery"] == 1) & rows["text"].str.contains("late")
    assert is_negative.any() and list(rows["tone: Delivery"] == "negative") == list(is_negative)
    assert set(rows["tone_by"]) == {"", "stand-in"}
