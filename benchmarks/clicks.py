"""Time how long the app takes to answer a user's actions on the demo, in Chromium.

With --other, a second checkout's app is timed too. The two take turns, so that a busy machine slows
both alike.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import harness
from harness import Figures
from playwright.sync_api import sync_playwright

sys.path.append(str(harness.CHECKOUT / "tests"))
from browser_driver import AppDriver, AppServer, launch_browser, wait_until  # noqa: E402

# Each turn takes its own query, place on the map and seed, so that no answer is cached.
QUERIES = ("freedom", "children", "nuclear", "veterans", "housing", "water", "science")
MAP_LABELS = ("Health", "Education", "Energy", "Taxes", "Trade", "Crime", "Farming")
NEW_SEEDS = ("workers", "wages", "growth", "business", "labor", "industry", "employment")
START_STOPWATCH = """() => {
  const watch = window.watch = { start: 0, end: 0, hasRun: false };
  const app = document.querySelector('[data-testid="stApp"]');
  watch.isBusy = () => app.dataset.testScriptState !== "notRunning";
  for (const kind of ["keydown", "mouseup"])
    addEventListener(kind, event => { watch.start = event.timeStamp; watch.hasRun = false }, true);
  new MutationObserver(() => { watch.end = performance.now(); watch.hasRun ||= watch.isBusy() })
    .observe(app, { subtree: true, childList: true, attributeFilter: ["data-test-script-state"] });
  const watchFrame = before => requestAnimationFrame(() => {
    const now = watch.lastFrame = performance.now();
    if (now - before > 100) watch.end = now;
    watchFrame(now);
  });
  watchFrame(performance.now());
}"""
"""It times from the last key or mouse button to the page's last change, or its last slow frame."""
HAS_ANSWERED = "watch.hasRun && !watch.isBusy() && watch.lastFrame - watch.end > 900"
"""The page has answered when its script has run, and it has then been still for 900 ms."""
WATCH_COUNTS = """seed => {
  const read = selector => [...document.querySelectorAll(selector)].map(node => node.textContent);
  const readers = {
    seed: () => read(".sd-chip").find(text => text.startsWith(`${seed} `)),
    preview: () => read(".sd-moved, .sd-line > :nth-child(n+4)").join(),
  };
  watch.painted = {};
  for (const [name, readText] of Object.entries(readers)) {
    const watchFrame = before => requestAnimationFrame(() => {
      const text = readText();
      // A timer that is set in a frame's callback runs once that frame has been painted.
      if (text !== before) setTimeout(() => (watch.painted[name] = performance.now()));
      watchFrame(text);
    });
    watchFrame(readText());
  }
}"""
"""It notes the last paint that changed the seed's count, and the last that changed the preview's.

So a placeholder for the preview's counts does not stop the clock.
"""


def time_action(app: AppDriver, act: Callable[[], object]) -> float:
    """Perform an action, and return the seconds that the page took to answer it."""
    act()
    app.page.wait_for_function(HAS_ANSWERED, polling=100)
    return app.page.evaluate("(watch.end - watch.start) / 1000")


def enter_text(app: AppDriver, label: str, text: str, append: bool = False) -> None:
    """Fill a text box and press Enter; with `append`, add the text to the list that it holds."""
    field = app.main.get_by_role("textbox", name=label, exact=True).first
    field.fill(f"{field.input_value()}, {text}" if append else text)
    field.press("Enter")


def time_explore_page(app: AppDriver, turn: int) -> Figures:
    """Time a search, clearing it, a selection on the map, and opening and closing a cluster."""
    seconds = {"search": time_action(app, lambda: enter_text(app, "Search", QUERIES[turn]))}
    seconds["clearing the search"] = time_action(app, lambda: enter_text(app, "Search", ""))
    seconds["selection"] = time_action(app, lambda: app.draw_loop(MAP_LABELS[turn], radius=40))
    app.expect_text("selected")
    first_cluster = app.find_row(0)
    opening = time_action(app, first_cluster.click)
    closing = time_action(app, first_cluster.click)
    return seconds | {"change of panel": (opening + closing) / 2}


def time_seeds_page(app: AppDriver, turn: int) -> Figures:
    """Add a seed to the first cluster, and time its own count, the preview's, and all the page."""
    seed = NEW_SEEDS[turn]
    app.page.evaluate(WATCH_COUNTS, seed)
    seconds = time_action(app, lambda: enter_text(app, "Seed words", seed, append=True))
    app.expect_text("moved")
    start, painted = app.page.evaluate("[watch.start, watch.painted]")
    return {
        "seed edit: the seed's count": (painted["seed"] - start) / 1000,
        "seed edit: the preview's counts": (painted["preview"] - start) / 1000,
        "seed edit: the whole page": seconds,
    }


def open_page(app: AppDriver, page: str) -> None:
    """Open a page, start its stopwatch, and let it come to rest."""
    app.open(page)
    if page == "explore":
        app.read_map_labels()
    app.page.evaluate(START_STOPWATCH)
    app.page.wait_for_timeout(1500)


def open_demo(app: AppDriver) -> None:
    """Open the demo, and wait until its final map has replaced the provisional one."""
    app.open()
    app.click("Open the demo")
    app.expect_text("Run 1:")
    app.wait_until_idle()
    wait_until(lambda: not app.main.get_by_text("rough one").count(), seconds=400)


def main() -> None:
    """Print each action's median seconds, with the ratio to the other checkout if there is one."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--other", type=Path, metavar="CHECKOUT", help="a folder to compare with")
    parser.add_argument("--turns", type=int, default=5, choices=range(1, len(QUERIES) + 1))
    timers = {"explore": time_explore_page, "seeds": time_seeds_page}
    parser.add_argument("--pages", nargs="+", choices=timers, default=list(timers))
    arguments = parser.parse_args()
    checkouts = harness.list_checkouts(parser, arguments.other)

    rows = []
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        browser = launch_browser(stack.enter_context(sync_playwright()))
        apps = {}
        for name, checkout in checkouts.items():
            environment = {"PYTHONPATH": str(checkout.resolve())}
            server = AppServer(scratch / f"workspace-{name}", environment=environment)
            stack.callback(server.close)
            apps[name] = AppDriver(browser, server)
            open_demo(apps[name])
        for page in arguments.pages:
            for turn in range(arguments.turns):
                for name, app in apps.items():
                    open_page(app, page)
                    for action, seconds in timers[page](app, turn).items():
                        rows.append({"checkout": name, "action": action, "seconds": seconds})
                    app.page.goto("about:blank")

    harness.print_median_seconds("Median seconds", rows, index="action")


if __name__ == "__main__":
    main()
