"""Plant personal details in the texts, and look for them in all that an audience could see.

The details are drawn from a seeded generator. Each is frequent within one theme, so that it would
be among that theme's top words, points, quotes and map labels if nothing kept it out.
"""

import html
import io
import random
import re
import zipfile
from pathlib import Path
from typing import get_args

import pytest
from streamlit.testing.v1 import AppTest
from tickets import BILLING, THEMES, study_of, tickets, trained

from pages.shared.tab import TabState
from sd2c_core.findings import Deck, TextPolicy
from sd2c_core.text import fold_text
from sd2c_core.workspace import JobQueue, ReportActions, RunView

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
SEED = 7


def plant_details(rng):
    """Return the table, the names that the user lists, and each detail's secret, folded."""
    secrets, listed, phrases = [], [], {}

    def invent_word():
        secrets.append("".join(rng.choice("zkvq") + rng.choice("aeou") for _ in range(4)))
        return secrets[-1]

    for theme in THEMES:
        doctor, clerk, mailbox, host = (invent_word() for _ in range(4))
        number = str(rng.randrange(10**5, 10**6))
        secrets.append(number)
        listed.append(f"O'{clerk.title()}")
        accented = doctor.title().replace("e", "é").replace("o", "ö").replace("a", "á")
        phrases[theme] = [
            *(f"Dr. {doctor.title()}", f"Dr {accented}'s", doctor, doctor.upper()),
            *(f"O’{clerk.title()}", f"o'{clerk}s", f"O&#39;{clerk.title()}"),
            *(f"{mailbox}@{host}.org", f"{mailbox}＠{host}.org", f"j.{mailbox} at {host}.org"),
            *(f"tel07700{number}", f"07700\u2011{number}", f"+44 (0)7700 {number}"),
        ]
    table = tickets(60)
    table["text"] = [
        f"{text} with {rng.choice(phrases[theme])} and {rng.choice(phrases[theme])}."
        for text, theme in zip(table["text"], table["label"], strict=True)
    ]
    return table, listed, secrets


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """Return a trained study with every choice that puts more text on a slide, and its secrets."""
    table, listed, secrets = plant_details(random.Random(SEED))
    study = study_of(tmp_path_factory.mktemp("workspace"), table.drop(columns="label"))
    study.add_word(BILLING, listed[0])
    run = trained(study)
    assert any(secret in fold_text(str(run.top_words)) for secret in secrets)
    actions = ReportActions(study)
    actions.update_options(blanked=tuple(listed), title=f"For {listed[1]}")
    for document_id in run.document_ids[:4]:
        actions.choose_quote(BILLING, int(document_id), "pinned")
    return study, secrets


def find_secrets(text, secrets):
    """Return each secret that the text holds, with its surroundings."""
    unescaped = re.sub(r"\\u([0-9a-f]{4})", lambda code: chr(int(code[1], 16)), html.unescape(text))
    # The digits of a coordinate could match a number's by chance.
    folded = re.sub(r"\d\.\d+", "", fold_text(unescaped))
    places = (folded.find(secret) for secret in secrets)
    return [folded[max(place - 80, 0) : place + 40] for place in places if place >= 0]


def read_every_part(content):
    """Return the text of every file in a zip archive, and in the archives within it."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [archive.read(name) for name in archive.namelist()]
    return "\n".join(
        read_every_part(part) if part.startswith(b"PK\x03\x04") else part.decode(errors="ignore")
        for part in parts
    )


@pytest.mark.parametrize("policy", get_args(TextPolicy))
def test_no_byte_of_the_report_or_the_slides_holds_a_planted_detail(planted, policy):
    study, secrets = planted
    view = RunView.from_study(study, study.history.newest_id)
    for text in view.export_report(policy), read_every_part(view.export_slides(policy)):
        assert not find_secrets(text, secrets)
        assert ("[phone]" in text or "[e-mail]" in text) == (policy != "none")


def test_no_screen_of_present_holds_a_planted_detail(planted, monkeypatch):
    study, secrets = planted
    monkeypatch.setenv("SD2C_WORKSPACE", str(study.collection.folder.parents[1]))
    monkeypatch.setattr(JobQueue, "ensure_worker", lambda *args, **kwargs: None)
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=300)
    app.session_state["tab"] = tab = TabState()
    tab.values |= {"collection": study.collection.id, "seed_set": study.id}

    def read_screen():
        assert not app.run().exception
        return "\n".join(
            str(value)
            for element in app.main
            if getattr(element, "proto", None) is not None
            for _, value in element.proto.ListFields()
        )

    app.switch_page("pages/present.py")
    screens = [read_screen()]
    deck = Deck(RunView.from_study(study, study.history.newest_id).evidence)
    n_slides = len(deck.slides) + len(deck.appendix)
    for _ in range(n_slides - 1):
        next(button for button in app.button if button.label == "Next").click()
        screens.append(read_screen())
    assert f"{n_slides} of {n_slides}" in screens[-1]
    for query in ("invoice", "pizza"):
        app.text_input[0].set_value(query)
        screens.append(read_screen())
        assert re.search(r"\[(name|phone|e-mail)\]", screens[-1])
    assert not find_secrets("\n".join(screens), secrets)
