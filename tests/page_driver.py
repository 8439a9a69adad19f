"""Act in the app as a user would, through Streamlit's AppTest, without a browser or a worker.

An action costs a fraction of what it does in Chromium. But nothing is laid out and no script runs,
and what a popover, a tab or an expander holds is always at hand.
"""

import json
import re
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.testing.v1 import AppTest

from pages.shared.frame import SIDEBAR_PAGES
from pages.shared.tab import Click
from sd2c_core.workspace import JobQueue
from sd2c_core.workspace.jobs import worker

APP_SCRIPT = Path(__file__).parents[1] / "app.py"
_TEXT_ELEMENTS = ("title", "header", "subheader", "markdown", "caption")
_NOTICES = ("info", "success", "warning", "error")


def unescape_markdown(text):
    """Return a label or a notice as it is read on screen."""
    return text.replace("\u2060\\", "")


class PageDriver:
    """A PageDriver is one browser tab on the app, with the verbs of `AppDriver`.

    Each action runs the page, does the jobs that it asked for, and fails if the page shows a crash.
    `within` limits a search to one block, such as `dialog`. With `does_jobs` off, jobs wait.
    """

    def __init__(self, workspace, monkeypatch):
        self.queue = JobQueue(workspace)
        self.does_jobs = True
        self._make_data_of_file = {}

        def add_deferred(manager, make_data, *args, file_name, **kwargs):
            self._make_data_of_file[file_name] = make_data
            return file_name

        monkeypatch.setenv("SD2C_WORKSPACE", str(workspace.folder))
        monkeypatch.setattr(JobQueue, "ensure_worker", lambda *args, **kwargs: None)
        monkeypatch.setattr(JobQueue, "spawn_process", lambda *args, **kwargs: None)
        monkeypatch.setattr(MediaFileManager, "add_deferred", add_deferred)

    def open(self, path=""):
        """Load a page by its address, which starts a new session."""
        self.page = AppTest.from_file(str(APP_SCRIPT), default_timeout=300)
        if path:
            self.page.switch_page(f"pages/{path}.py")
        self.rerun()

    def go_to(self, title):
        """Follow the sidebar's link to a page, which keeps the session."""
        self.page.switch_page(SIDEBAR_PAGES[title][0])
        self.rerun()

    def rerun(self):
        """Run the page, and again after the jobs that it started, as a progress bar would."""
        self.toasts = []
        while True:
            self.page.run()
            self.toasts += [unescape_markdown(toast.value) for toast in self.page.toast]
            assert not self.page.exception
            assert not re.search("This page failed|That failed", self.read_text()), self.read_text()
            if not self.does_jobs or not worker.pick_next_job(self.queue):
                return
            while job := worker.pick_next_job(self.queue):
                worker.do_job(job, self.queue)

    @property
    def tab(self):
        """Return the `TabState` of this session."""
        return self.page.session_state["tab"]

    def read_progress_bars(self):
        """Return the text with which each progress bar is drawn."""
        bars = [bar.proto for bar in self.page.get("bidi_component")]
        bars = [bar for bar in bars if bar.component_name == "sd2c_progress"]
        return [json.loads(bar.json)["progress"]["text"] for bar in bars]

    @property
    def dialog(self):
        """Return the block of the open dialog, or None."""
        return next((block for block in self.page._tree if block.type == "dialog"), None)

    def select(self, css, within=None):
        """Return the nodes of the page's own markup that match a CSS selector."""
        markup = "".join(element.proto.body for element in (within or self.page).get("html"))
        return LexborHTMLParser(f"<body>{markup}").css(css)

    def read(self, css, within=None):
        """Return the text of each node that matches a CSS selector."""
        return [node.text() for node in self.select(css, within)]

    def read_text(self, within=None):
        """Return the text of the markup, the paragraphs and the notices of the page's main part."""
        blocks = [within] if within else [self.page.main, *filter(None, [self.dialog])]
        texts = []
        for block in blocks:
            texts += self.read("body > :not(style, script)", block)
            for kind in (*_TEXT_ELEMENTS, *_NOTICES):
                texts += [unescape_markdown(element.value) for element in getattr(block, kind)]
        return "\n".join(texts)

    def expect_text(self, text, within=None):
        """Fail unless the page shows this text."""
        assert text in (shown := self.read_text(within)), shown

    def expect_toast(self, text):
        """Fail unless the last action brought a toast with this text."""
        assert any(text in toast for toast in self.toasts), self.toasts

    def list_widgets(self, kinds, label=None, within=None):
        """Return the widgets of these kinds, parted by spaces, whose label starts with `label`."""
        block = within or self.page
        widgets = [widget for kind in kinds.split() for widget in getattr(block, kind)]
        labels = [unescape_markdown(widget.label) for widget in widgets]
        matches = [
            pair for pair in zip(labels, widgets, strict=True) if pair[0].startswith(label or "")
        ]
        return [widget for text, widget in sorted(matches, key=lambda pair: pair[0] != label)]

    def find_widget(self, kinds, label, within=None):
        """Return the first widget with exactly this label, or else one whose label starts so."""
        widgets = self.list_widgets(kinds, label, within)
        assert widgets, f"{label} is not among {[w.label for w in self.list_widgets(kinds)]}"
        return widgets[0]

    def click(self, name, within=None):
        """Click the button, the segment or the button in markup that has exactly this text."""
        buttons = self.list_widgets("button", name, within)
        controls = self.list_widgets("segmented_control", within=within)
        if buttons and unescape_markdown(buttons[0].label) == name:
            buttons[0].click()
        elif controls := [control for control in controls if name in control.options]:
            controls[0].set_value(name)
        else:
            links = [link for link in self.select("[data-link]", within) if link.text() == name]
            assert links, f"{name} is not among {[button.label for button in self.page.button]}"
            self.tab.clicks.append(Click(self.tab.links[links[0].attributes["data-link"]]))
        self.rerun()

    def open_card(self, key):
        """Open the editor of the cluster with this key."""
        self.tab.clicks.append(Click(self.tab.links[str(key)]))
        self.rerun()

    def type(self, label, text, within=None):
        """Replace the text in a field. In a form, it is sent with the click that follows."""
        field = self.find_widget("text_input text_area", label, within)
        field.set_value(text)
        if not field.form_id:
            self.rerun()

    def choose(self, label, option, within=None):
        """Choose from a drop-down menu the first option that holds this text."""
        menu = self.find_widget("selectbox multiselect", label, within)
        menu.select(self._find_option(menu, option))
        self.rerun()

    def tick(self, label, within=None):
        """Click a checkbox, a toggle or a radio button."""
        radios = self.list_widgets("radio", within=within)
        if radios := [radio for radio in radios if any(label in text for text in radio.options)]:
            radios[0].set_value(self._find_option(radios[0], label))
        else:
            box = self.find_widget("checkbox toggle", label, within)
            box.set_value(not box.value)
        self.rerun()

    def upload(self, name, content, within=None):
        """Give a file's name and bytes to the first uploader."""
        (within or self.page.main).file_uploader[0].upload(name, content)
        self.rerun()

    def add_cluster(self, name, words):
        """Fill in and submit the Seeds page's form for a new cluster."""
        self.type("New cluster", name)
        self.type("Its seed words", words)
        self.click("Add cluster")

    def find_download(self, name):
        """Return the name of the file behind the download button with this text."""
        button = self.find_widget("download_button", name)
        assert not button.disabled
        return button.proto.deferred_file_id

    def download(self, name):
        """Return the bytes of the file behind the download button with this text."""
        content = self._make_data_of_file[self.find_download(name)]()
        return content.encode() if isinstance(content, str) else content

    def _find_option(self, widget, text):
        """Return the value of the first option that is shown with this text in it."""
        fields = [field for field in self.tab.fields.values() if field.key == widget.key]
        options = fields[0].options if fields else [(shown, shown) for shown in widget.options]
        values = [value for value, shown in options if text in unescape_markdown(shown)]
        assert values, f"{text} is not among {widget.options}"
        return values[0]
