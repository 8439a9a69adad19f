"""Run the app as a real server, and act in it as a user would, through Playwright's Chromium."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

from filelock import FileLock
from playwright.sync_api import expect

from sd2c_core.workspace import JobQueue, Workspace
from sd2c_core.workspace.jobs.lanes import LANES

TIMEOUT_SECONDS = int(os.environ.get("SD2C_TEST_SECONDS", 60))
expect.set_options(timeout=1000 * TIMEOUT_SECONDS)
OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    # Refusing requests through Playwright instead would turn off the browser's cache.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]
BROWSER_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")
"""The first needs half the processor time of the others to open a page."""
NO_GPU_FLAGS = ["--enable-unsafe-swiftshader", "--disable-gpu-compositing"]


def launch_browser(playwright):
    """Start the Chromium that is named or on the PATH, or else Playwright's own."""
    installed = filter(None, map(shutil.which, BROWSER_PROGRAMS))
    path = os.environ.get("SD2C_CHROMIUM") or next(installed, None)
    browser = playwright.chromium.launch(executable_path=path, args=[*OFFLINE_FLAGS, *NO_GPU_FLAGS])
    # Every `AppDriver` is a tab of this one profile, whose cache spares it the app's scripts.
    browser.new_context(viewport={"width": 1440, "height": 900})
    return browser


def find_free_port():
    """Return a local port on which nothing listens."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=120):
    """Call `condition` until it returns something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def read_worker_pid(workspace, lane="training"):
    """Return the process id of the worker that runs one lane's jobs in this workspace folder."""
    return json.loads(JobQueue(Workspace(workspace)).get_worker_info_path(lane).read_text())["pid"]


@contextmanager
def pause_worker(workspace, lane="training"):
    """Hold a lane's worker still for as long as the block lasts, starting it first if need be."""
    queue = JobQueue(Workspace(workspace))
    if not queue.has_worker(lane):
        queue.spawn_process(lane)
    wait_until(queue.get_worker_info_path(lane).exists)
    os.kill(pid := read_worker_pid(workspace, lane), signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def stop_worker(workspace):
    """Kill the workers of this workspace folder, if it has any."""
    for lane in LANES:
        with suppress(FileNotFoundError, ProcessLookupError):
            os.kill(read_worker_pid(workspace, lane), signal.SIGKILL)


class AppServer:
    """An AppServer runs the app on a free local port, in a process of its own.

    A test that asks for no job saves the start of a worker with `with_worker=False`.
    """

    def __init__(
        self,
        workspace,
        command=(sys.executable, "-m", "sd2c_core"),
        environment=None,
        with_worker=True,
    ):
        self.workspace = workspace
        self.command = command
        self.port = find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {**os.environ, **(environment or {})}
        if not with_worker:
            # Whoever holds a lane's lock is taken for its worker.
            queue = JobQueue(Workspace.open(workspace))
            self._worker_locks = [FileLock(queue.get_worker_lock_path(lane)) for lane in LANES]
            for lock in self._worker_locks:
                lock.acquire()
        self.start()

    def start(self):
        """Start the server, and wait until it takes connections."""
        arguments = ["--port", str(self.port), "--workspace", str(self.workspace), "--no-browser"]
        self.process = subprocess.Popen(
            [*self.command, *arguments], cwd=self.workspace.parent, env=self.environment
        )
        wait_until(self._is_listening)

    def kill(self):
        """Kill the server as a crash would, and leave its worker running."""
        self.process.kill()
        self.process.wait()

    def close(self):
        """Kill the server and its worker."""
        self.kill()
        stop_worker(self.workspace)

    def _is_listening(self):
        assert self.process.poll() is None, "the server stopped"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class AppDriver:
    """An AppDriver is one browser tab on the app, which finds controls by their words on screen.

    Most actions wait until the page is idle again. `within` limits a search to one locator. Any
    request to another address is noted in `outside_requests`, and cannot leave the machine.
    """

    def __init__(self, browser, server):
        self.server = server
        self.outside_requests = []
        self.page = browser.contexts[0].new_page()
        self.page.set_default_timeout(1000 * TIMEOUT_SECONDS)
        self.page.on("request", self._note_request)
        self.main = self.page.get_by_test_id("stMain")

    def _note_request(self, request):
        if not request.url.startswith((f"{self.server.url}/", "blob:", "data:")):
            self.outside_requests.append(request.url)

    def wait_until_idle(self):
        """Wait until the page is idle twice running, since one action can cause two reruns."""
        idle = self.page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]')
        for _ in range(2):
            self.page.wait_for_timeout(200)
            idle.wait_for()
        expect(self.page.get_by_test_id("stSkeleton").locator("visible=true")).to_have_count(0)

    def open(self, path=""):
        """Load a page by its address, which starts a new session."""
        self.page.goto(f"{self.server.url}/{path}")
        self.main.locator("h1, .sd-slide").first.wait_for()
        self.wait_until_idle()

    def go_to(self, title):
        """Follow the sidebar's link to a page, which keeps the session."""
        self.page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()
        expect(self.page).to_have_title(f"{title} · SD2C")
        self.wait_until_idle()

    def find_button(self, name, within=None):
        """Return the first visible button that has exactly this text, in itself or in a child."""
        buttons = (within or self.page).locator("button:visible")
        text = self.page.get_by_text(name, exact=True)
        return buttons.filter(has=text).or_(buttons.and_(text)).first

    def click(self, name, within=None):
        """Click the button with this text."""
        self.find_button(name, within).click()
        self.wait_until_idle()

    def type(self, label, text, within=None):
        """Replace the text in a field, and press Enter."""
        field = (within or self.page).get_by_role("textbox", name=label, exact=True)
        field.fill(text)
        field.press("Enter")
        self.wait_until_idle()

    def choose(self, label, option, within=None):
        """Choose an option from a drop-down menu."""
        menu = (within or self.page).get_by_role("combobox", name=label).first
        item = self.page.get_by_role("listbox").get_by_role("option", name=option).first

        def try_to_open_menu():  # The list closes again if the page is still moving under it.
            menu.click()
            self.page.wait_for_timeout(500)
            return item.is_visible()

        wait_until(try_to_open_menu, seconds=TIMEOUT_SECONDS)
        item.click()
        self.wait_until_idle()

    def tick(self, label, within=None):
        """Click a checkbox, a toggle or a radio button."""
        (within or self.page).locator("label:visible").filter(has_text=label).last.click()
        self.wait_until_idle()

    def press(self, *keys):
        """Press these keys one after another, without waiting between them."""
        for key in keys:
            self.page.keyboard.press(key)
        self.wait_until_idle()

    def tab_to(self, text):
        """Press Tab until the focus is on a control that holds this text."""
        read_focused_text = "document.activeElement.closest('label, button, a')?.innerText ?? ''"
        for _ in range(80):
            if text in self.page.evaluate(read_focused_text):
                return
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reached {text}")

    def slide(self, label, key):
        """Move a slider by one step, with an arrow key."""
        self.page.get_by_role("slider", name=label).first.press(key)
        # The slider waits before it sends, and only the page's own clock is sure to outwait it.
        self.page.evaluate("new Promise(done => setTimeout(done, 300))")
        self.wait_until_idle()

    def close_popover(self):
        """Close the open popover with a click on the page's title."""
        self.main.locator("h1").first.click()
        expect(self.popover).to_have_count(0)

    @property
    def popover(self):
        """Return the locator of the open popover."""
        return self.page.get_by_test_id("stPopoverBody").locator("visible=true")

    @property
    def dialog(self):
        """Return the locator of the open dialog."""
        return self.page.get_by_test_id("stDialog")

    def expect_toast(self, text):
        """Wait until a toast shows this text, and fail if none does."""
        self.expect_text(text, within=self.page.get_by_test_id("stToast"))

    def expect_text(self, text, within=None):
        """Wait until this text or pattern is visible, and fail if it never is."""
        matches = (within or self.main).get_by_text(text).locator("visible=true")
        expect(matches.first).to_be_visible()

    def upload(self, path, within=None):
        """Give a file to the first uploader."""
        (within or self.main).locator("input[type=file]").first.set_input_files(path)
        self.wait_until_idle()

    def add_cluster(self, name, words):
        """Fill in and submit the Seeds page's form for a new cluster."""
        self.page.get_by_role("textbox", name="New cluster").fill(name)
        self.page.get_by_role("textbox", name="Its seed words").fill(words)
        self.click("Add cluster")

    def open_card(self, key):
        """Return the editor of the cluster with this key, opening it first if it is not open."""
        card = self.page.locator(f".st-key-card-{key}")
        if not card.count():
            self.find_row(key).click()
            card.wait_for()
            self.wait_until_idle()
        return card

    def find_row(self, key):
        """Return the row of the cluster with this key, in the list of clusters."""
        return self.main.locator(f'[data-link="{key}"]')

    def download(self, name):
        """Click a download button, and return Playwright's record of the download."""
        with self.page.expect_download() as download_event:
            self.find_button(name).click()
        return download_event.value

    @property
    def map(self):
        """Return the locator of the map, whether it is a canvas or a Plotly chart."""
        return self.main.locator(".sd-map, .js-plotly-plot").first

    @property
    def map_labels(self):
        """Return the locator of the labels on the map."""
        return self.map.locator(".sd-map-labels > *, .annotation")

    def read_map_labels(self):
        """Wait until the map is drawn, and return the texts of its labels."""
        self.map_labels.locator("visible=true").first.wait_for()
        return self.map_labels.all_text_contents()

    def hover_over_dot(self):
        """Move the mouse to one of the map's topmost dots, and return its (x, y) on the page."""
        left, top = self.map.evaluate("""({ parentElement: { canvasMap } }) => {
            const { x, y } = canvasMap.data.groups.at(-1);
            return [canvasMap.toLeft(x[0]), canvasMap.toTop(y[0])];
        }""")
        map_box = self.map.bounding_box()
        x, y = map_box["x"] + left, map_box["y"] + top
        self.page.mouse.move(x, y)
        return x, y

    def select_with_loop(self, label, radius=70):
        """Select the dots under a label of the map."""
        self.draw_loop(label, radius)
        self.wait_until_idle()

    def draw_loop(self, label, radius):
        """Drag a square round the dots just below a label, and do not wait for the page."""
        label_box = self.map_labels.filter(has_text=label).first.bounding_box()
        x = label_box["x"] + label_box["width"] / 2
        y = label_box["y"] + label_box["height"] + radius / 2
        # The drag starts at the corner towards the map's centre, which is sure to be on the map.
        map_box = self.map.bounding_box()
        inward_x = radius if x < map_box["x"] + map_box["width"] / 2 else -radius
        inward_y = radius if y < map_box["y"] + map_box["height"] / 2 else -radius
        self.page.mouse.move(x + inward_x, y + inward_y, steps=4)
        self.page.mouse.down()
        for across, down in [(-1, 1), (-1, -1), (1, -1), (1, 0.9)]:
            self.page.mouse.move(x + across * inward_x, y + down * inward_y, steps=4)
        self.page.mouse.up()
