"""Test that visitors of an app which is open to others reach only the model that its host set.

The page runs in Streamlit's AppTest under such an app's configuration, so no port is opened for it.
"""

from contextlib import contextmanager
from pathlib import Path

import pytest
from stand_in import StandIn, make_error
from streamlit import config
from streamlit.testing.v1 import AppTest

from pages.shared.tab import TabState
from sd2c_core.workspace import JobQueue, Workspace

KEY = "sk-made-up-0123456789"
OPEN_TO_OTHERS = [{"server.address": "0.0.0.0"}, {"server.allowedHosts": ["sd2c.example"]}]


@pytest.fixture
def remembered(study, tmp_path, monkeypatch):
    """Yield a server that was chosen in this workspace before the app was opened to others."""
    monkeypatch.setenv("SD2C_WORKSPACE", str(tmp_path / "workspace"))
    for name in ("URL", "MODEL", "KEY"):
        monkeypatch.delenv(f"SD2C_LLM_{name}", raising=False)
    for method in ("ensure_worker", "spawn_process"):
        monkeypatch.setattr(JobQueue, method, lambda *args, **kwargs: None)
    with StandIn(model="remembered") as server:
        workspace = Workspace.open(tmp_path / "workspace")
        workspace.save_last_used(llm_url=server.url, llm_model=server.model)
        yield server


@contextmanager
def configure(options):
    """Give Streamlit the configuration of a local app, but for these options."""
    options = {"server.address": "127.0.0.1", "server.allowedHosts": ["127.0.0.1"]} | options
    before = {name: config.get_option(name) for name in options}
    try:
        for name, value in options.items():
            config.set_option(name, value)
        yield
    finally:
        for name, value in before.items():
            config.set_option(name, value)


def open_model_panel(study):
    app = AppTest.from_file(str(Path(__file__).parents[2] / "app.py"), default_timeout=300)
    app.session_state["tab"] = tab = TabState()
    tab.values["reads with a model", study.id] = True
    return app.switch_page("pages/train.py").run()


def list_controls(app):
    return {widget.label for widget in [*app.button, *app.selectbox, *app.text_input]}


def click_test(app):
    next(button for button in app.button if button.label == "Test").click().run()


def read_page(app):
    """Return all that the page sends to the browser."""
    return "".join(str(node.proto) for node in [*app.main, *app.sidebar]).replace("\\", "")


@pytest.mark.parametrize("options", OPEN_TO_OTHERS)
def test_without_a_hosts_model_visitors_have_none(study, remembered, monkeypatch, options):
    monkeypatch.setenv("SD2C_LLM_KEY", KEY)
    with configure(options):
        app = open_model_panel(study)
    assert "This app is open to other machines" in read_page(app)
    assert not list_controls(app) & {"Server", "Address", "Model", "List its models", "Test"}
    assert not remembered.requests


def test_the_hosts_key_goes_only_to_the_hosts_address_and_onto_no_page(
    study, remembered, monkeypatch
):
    with StandIn(model="hosted") as hosted:
        for name, value in {"URL": hosted.url, "MODEL": hosted.model, "KEY": KEY}.items():
            monkeypatch.setenv(f"SD2C_LLM_{name}", value)
        hosted.fault = lambda request: make_error(400, f"Bad {request.headers['authorization']}")
        with configure(OPEN_TO_OTHERS[0]):
            app = open_model_panel(study)
            assert not list_controls(app) & {"Server", "Address", "Model", "List its models"}
            click_test(app)
        assert "Bad Bearer" in read_page(app) and KEY[-10:] not in read_page(app)
        sent = {(r.headers["authorization"], r.body["model"]) for r in hosted.requests}
        assert sent == {(f"Bearer {KEY}", "hosted")} and not remembered.requests

    with configure({}):
        app = open_model_panel(study)
        click_test(app)
    assert "Server" in list_controls(app) and KEY[-10:] not in read_page(app)
    assert [request.headers.get("authorization") for request in remembered.requests] == [None]
