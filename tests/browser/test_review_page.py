"""Test that the Review page keeps up with a typist, and stores exactly what was decided."""

import signal

import pytest
from browser_driver import wait_until
from playwright.sync_api import expect
from tickets import LOGIN, SEEDS

from sd2c_core.workspace import AnnotationView, RunView

pytestmark = pytest.mark.slow

CURRENT_ROW = '.sd-item[aria-current="true"]'
READ_ROW = """row => [
    row.querySelector(".sd-item-text").textContent,
    [...row.querySelectorAll(".sd-on .sd-name")].map(name => name.textContent),
]"""
TYPE_DECISIONS = f"""async decisions => {{
    const [start, seen] = [performance.now(), []];
    for (const [number, keys] of decisions.entries()) {{
        const wait = start + 80 * number - performance.now();
        if (wait > 0) await new Promise(done => setTimeout(done, wait));
        seen.push(({READ_ROW})(document.querySelector('{CURRENT_ROW}')));
        for (const key of keys) {{
            const event = new KeyboardEvent("keydown", {{ key, bubbles: true, cancelable: true }});
            const isUnhandled = document.activeElement.dispatchEvent(event);
            if (isUnhandled) document.execCommand("insertText", false, key);
        }}
    }}
    return seen;
}}"""
"""It types a decision every 80 ms, and returns the rows that they were about.

Playwright's own keys each wait for the page, so a busy machine slows them. These catch up.
"""


def open_review(app, queue=None):
    app.open("review")
    if queue:
        app.choose("Queue", queue)
    find_current(app).wait_for()


def find_current(app):
    return app.main.locator(CURRENT_ROW)


def read_current(app):
    """Return the present text, and the names of the clusters that it has on screen."""
    return find_current(app).evaluate(READ_ROW)


def wait_until_saved(app):
    expect(app.main.locator(".sd-status")).to_contain_text("All saved")


def read_decisions(study):
    """Return the names that each text has a yes for, having checked that it has all its noes."""
    labels = AnnotationView(RunView.from_study(study, study.history.newest_id)).list_labels()
    names = {cluster.key: cluster.name for cluster in study.seeds.clusters}
    decisions = {label.text: set() for label in labels}
    for label in labels:
        if label.value != "no" and label.cluster_key in names:
            decisions[label.text].add(names[label.cluster_key])
    assert len(labels) >= len(SEEDS) * len(decisions)
    return decisions


def test_a_hundred_decisions_at_ten_a_second_outlast_a_restart(app, server, trained_study):
    trained_study.set_counts_mentions(True)
    open_review(app, "What would teach most")
    decisions = [["Enter"], ["l", "Enter"], ["="], ["0"], ["d", "Tab", "b", "i", "Enter"]] * 20
    expected, last = {}, set()
    for number, (text, names) in enumerate(app.page.evaluate(TYPE_DECISIONS, decisions)):
        last = [{*names}, {*names, "Login"}, last, set(), {*names, "Delivery", "Billing"}][
            number % 5
        ]
        expected[text] = last
    wait_until_saved(app)
    server.kill()
    server.start()
    assert len(expected) == 100 and read_decisions(trained_study) == expected
    app.open("review")
    expect(app.main.locator("#n-reviewed")).to_have_text("100")
    assert trained_study.seed_set.n_actions == 100


def test_keys_that_a_killed_server_never_saw_are_stored_after_a_reload(app, server, trained_study):
    open_review(app)
    server.process.send_signal(signal.SIGSTOP)
    expected = {}
    for _ in range(3):
        expected[read_current(app)[0]] = {"Delivery"}
        app.page.keyboard.type("de\n")
    expect(app.main.locator(".sd-status")).to_contain_text("Saving 3")
    server.kill()
    server.start()
    open_review(app)
    wait_until_saved(app)
    assert read_decisions(trained_study) == expected


def test_selecting_a_new_cluster_undo_and_leaving_at_once(app, trained_study):
    trained_study.set_lock(LOGIN, True)
    open_review(app)
    first = read_current(app)[0]
    app.page.keyboard.press("0")
    app.page.keyboard.press("Control+z")
    app.page.keyboard.type("log\n")
    wait_until(lambda: read_decisions(trained_study) == {first: {"Login"}})
    wait_until_saved(app)
    app.expect_text('This changes the locked "Login"')
    app.press("ArrowUp", "0")
    for names in (["Login"], []):
        wait_until_saved(app)
        app.press("Control+z")
        wait_until(lambda names=names: read_current(app) == [first, names])
    assert not read_decisions(trained_study)

    app.choose("Queue", "Not yet coded")  # Choosing the same queue must give the keys back too.
    app.press("Shift+ArrowDown", "Shift+ArrowDown")
    app.page.keyboard.type("Crumbs: pizza, salad")
    app.page.keyboard.press("Shift+Enter")
    app.page.keyboard.type("cr\n")
    app.page.get_by_test_id("stSidebar").get_by_role("link", name="Train").click()
    expect(app.page).to_have_title("Train · SD2C")
    assert list(read_decisions(trained_study).values()) == [{"Crumbs"}] * 4
    assert trained_study.seeds["Crumbs"].words == ("pizza", "salad")
    wait_until(lambda: len(trained_study.history.ids) == 2)
