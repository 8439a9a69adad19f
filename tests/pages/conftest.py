"""Give each test of the pages an empty workspace, and a tab on it that needs no browser."""

import pytest
from page_driver import PageDriver
from tickets import trained

from sd2c_core.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    """Return the workspace in which the fixture `study` puts its collection."""
    return Workspace.open(tmp_path / "workspace")


@pytest.fixture
def app(workspace, monkeypatch, quick_app_tests):
    return PageDriver(workspace, monkeypatch)


@pytest.fixture
def trained_study(study):
    trained(study)
    return study
