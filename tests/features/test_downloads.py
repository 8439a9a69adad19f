"""Downloads are slow, refused, hang or are cancelled. The hub is a server that the test starts."""

import json
import threading
import time
from contextlib import suppress
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from filelock import FileLock
from huggingface_hub import constants

from sd2c_core import SD2CError
from sd2c_core.base.progress import ignore_progress
from sd2c_core.features import MODEL_COSTS, TONE_MODEL, downloads
from sd2c_core.features.hub_models import PINNED_REVISIONS

NEWEST = "f" * 40
WEIGHTS = bytes(range(250)) * 3000
FIRST_BYTES = 150_000


@pytest.fixture
def hub(monkeypatch, tmp_path):
    class Hub(BaseHTTPRequestHandler):
        """A Hub has every model at every commit, with one file of weights."""

        fault = ""
        newest = NEWEST
        has_begun = threading.Event()
        client_left = threading.Event()

        def do_HEAD(self):
            revision = self.path.split("/")[-2]
            self.send_response(200)
            self.send_header("X-Repo-Commit", self.newest if revision == "main" else revision)
            self.send_header("ETag", sha256(WEIGHTS).hexdigest())
            self.send_header("Content-Length", len(WEIGHTS))
            self.end_headers()

        def do_GET(self):
            is_listing = "/tree/" in self.path
            is_by_hash = is_listing and "/tree/main" not in self.path
            if self.fault == "refuses" or (self.fault == "mirror" and is_by_hash):
                self.send_error(403)
            elif self.fault == "never answers":
                self.hang()
            elif is_listing:
                file = {"type": "file", "path": "model.safetensors", "oid": "0"}
                self.send_json([{**file, "size": len(WEIGHTS)}])
            elif self.path.startswith("/api/"):
                self.send_json({"id": "some/model", "sha": self.newest})
            else:
                self.send_weights()

        def send_json(self, content):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

        def send_weights(self):
            self.do_HEAD()
            for start in range(0, len(WEIGHTS), 15_000):
                if start == FIRST_BYTES:
                    self.has_begun.set()
                    if self.fault == "stops halfway":
                        return self.hang()
                self.wfile.write(WEIGHTS[start : start + 15_000])
                time.sleep(0.1 if self.fault == "150 kB/s" else 0)
            return None

        def hang(self):
            self.has_begun.set()
            with suppress(ConnectionError):
                self.rfile.read(1)
            self.client_left.set()

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        # The hub's client reads the environment on import, so only the download's process sees it.
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        yield Hub
        server.shutdown()


def test_a_refusal_is_named(hub):
    hub.fault = "refuses"
    with pytest.raises(SD2CError, match='"some/model" could not be downloaded.*refused.*403'):
        downloads.download_model("some/model", revision="", on_progress=ignore_progress)


def test_a_slow_download_is_seen_to_move(hub, tmp_path):
    partial_sizes = set()

    def note_sizes(progress):
        with suppress(FileNotFoundError):
            partial_sizes.update(path.stat().st_size for path in tmp_path.rglob("*.incomplete"))

    hub.fault = "150 kB/s"
    folder = downloads.download_model("some/model", revision="", on_progress=note_sizes)
    assert (folder / "model.safetensors").read_bytes() == WEIGHTS
    assert len(partial_sizes - {0, len(WEIGHTS)}) >= 3


@pytest.mark.parametrize("fault", ["never answers", "stops halfway"])
def test_a_download_that_hangs_is_given_up_and_leaves_nothing(hub, monkeypatch, tmp_path, fault):
    def shorten_timeout(progress):
        if hub.has_begun.is_set():
            monkeypatch.setattr(downloads, "SILENT_SECONDS", 0.5)

    hub.fault = fault
    with pytest.raises(SD2CError, match="nothing arrived for 0.5 seconds"):
        downloads.download_model("some/model", revision="", on_progress=shorten_timeout)
    assert hub.client_left.wait(60)
    assert not list(tmp_path.glob("*/blobs/*"))


def test_a_cancelled_download_leaves_only_what_another_process_is_writing(hub, tmp_path):
    def cancel(progress):
        if hub.has_begun.is_set():
            raise KeyboardInterrupt

    blobs = tmp_path / "models--some--model" / "blobs"
    blobs.mkdir(parents=True)
    for name in ("abandoned.1.incomplete", "theirs.2.incomplete"):
        (blobs / name).touch()
    hub.fault = "stops halfway"
    with (
        FileLock(tmp_path / ".locks" / "models--some--model" / "theirs.lock"),
        pytest.raises(KeyboardInterrupt),
    ):
        downloads.download_model("some/model", revision="", on_progress=cancel)
    assert hub.client_left.wait(60)
    assert [path.name for path in blobs.iterdir()] == ["theirs.2.incomplete"]


def test_our_models_keep_their_revision_when_the_hub_has_a_newer_one(hub):
    assert set(PINNED_REVISIONS) == {TONE_MODEL, *MODEL_COSTS}
    # A saved model names its own revision, which goes before the pinned one.
    assert downloads.download_model(TONE_MODEL, NEWEST, ignore_progress).name == NEWEST
    assert downloads.find_downloaded_model(TONE_MODEL) is None
    folder = downloads.download_model(TONE_MODEL, revision="", on_progress=ignore_progress)
    assert folder.name == PINNED_REVISIONS[TONE_MODEL]


def test_a_pinned_model_comes_from_a_mirror_that_lists_only_the_newest_commit(hub):
    hub.fault, hub.newest = "mirror", PINNED_REVISIONS[TONE_MODEL]
    assert downloads.download_model(TONE_MODEL, "", ignore_progress).name == hub.newest
