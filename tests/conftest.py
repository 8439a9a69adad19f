import os
from functools import cache
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["SD2C_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    # A test that names no workspace must not open the developer's own.
    os.environ["SD2C_WORKSPACE"] = str(tmp_path_factory.mktemp("default") / "workspace")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Let a test and its fixtures reuse the networks that earlier ones trained."""
    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("trains_afresh"):
            from network_cache import NetworkTrainer, train_once

            patch.setattr(NetworkTrainer, "train", train_once)
        return (yield)


@pytest.fixture(scope="session")
def quick_app_tests():
    """Spare Streamlit's AppTest two chores that have nothing to do with our pages."""
    from streamlit.components.v2 import manifest_scanner
    from streamlit.testing.v1 import local_script_runner

    poll = local_script_runner.require_widgets_deltas

    def wait_without_polling(runner, timeout):
        runner._script_thread.join(timeout)
        poll(runner, timeout=1)

    with pytest.MonkeyPatch.context() as patch:
        # Each new AppTest would read the metadata of every installed package.
        scan_once = cache(manifest_scanner.scan_component_manifests)
        patch.setattr(manifest_scanner, "scan_component_manifests", scan_once)
        patch.setattr(local_script_runner, "require_widgets_deltas", wait_without_polling)
        yield


@pytest.fixture(scope="session")
def table():
    from tickets import tickets

    return tickets()


@pytest.fixture(scope="session")
def features(table):
    from tickets import prepared

    return prepared(table["text"])


@pytest.fixture(scope="session")
def run(table, features):
    from tickets import fit

    from sd2c_core.maps.run_description import describe_run

    return describe_run(fit(table["text"]), features, quick_map=True)


@pytest.fixture
def sd2c(tmp_path, monkeypatch, capsys, table):
    """The command, in a folder that holds tickets.csv and seeds.txt."""
    from tickets import SEEDS_FILE

    from sd2c_core.cli import main

    monkeypatch.chdir(tmp_path)
    table.to_csv("tickets.csv", index=False)
    (tmp_path / "seeds.txt").write_text(SEEDS_FILE)

    def call(line, *more):
        with pytest.raises(SystemExit) as stopped:
            main([*line.split(), *map(str, more)])
        captured = capsys.readouterr()
        return SimpleNamespace(code=stopped.value.code, out=captured.out, err=captured.err)

    return call


@pytest.fixture
def study(tmp_path, table):
    """The tickets in a workspace, with their seeds and no run."""
    from tickets import study_of

    return study_of(tmp_path / "workspace", table)
