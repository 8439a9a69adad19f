"""Time "Open the demo" in an empty workspace, in Chromium: to a coloured map, and to the run.

Every turn starts a new server, and clicks as soon as its first page is drawn. By default the caches
are empty too, as after installing, so that UMAP is being compiled meanwhile. With --other, a second
checkout's app is timed as well. The two take turns, so that a busy machine slows both alike.
"""

import argparse
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import harness
import psutil
from harness import Figures
from playwright.sync_api import Browser, sync_playwright

from sd2c_core.workspace.jobs.umap_warmup import warm_up_umap

sys.path.append(str(harness.CHECKOUT / "tests"))
from browser_driver import AppDriver, AppServer, launch_browser  # noqa: E402

SHOWS_COLOURED_MAP = """() => {
  const canvas = document.querySelector(".sd-map canvas");
  if (!canvas?.width || !canvas.height || !document.querySelector(".sd-pick")) return false;
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const leading = new Set();
  for (let start = 0; start < data.length; start += 4 * 23) {
    const channels = [...data.subarray(start, start + 3)], most = Math.max(...channels);
    if (most - Math.min(...channels) > 60) leading.add(channels.indexOf(most));
  }
  return leading.size === 3;
}"""
"""The clusters are listed, and the map has reddish, greenish and bluish pixels."""


def time_first_look(app: AppDriver, pause: float) -> Figures:
    """Open the demo after a pause, and return the seconds from the click to each thing shown."""
    app.open()
    time.sleep(pause)
    button = app.find_button("Open the demo")
    button.hover()
    start = time.monotonic()
    button.click()
    app.page.wait_for_function(SHOWS_COLOURED_MAP, polling=100)
    seconds = {"coloured map": time.monotonic() - start}
    app.page.wait_for_function(
        'document.querySelector(".sd-scope b")?.textContent === "Run 1"', polling=100
    )
    return seconds | {"trained run": time.monotonic() - start}


def time_new_app(browser: Browser, checkout: Path, is_compiled: bool, pause: float) -> Figures:
    """Start a checkout's app on an empty workspace, time its first look, and stop all of it."""
    with tempfile.TemporaryDirectory() as scratch:
        environment = {"PYTHONPATH": str(checkout.resolve())}
        if not is_compiled:
            environment |= {"SD2C_CACHE": f"{scratch}/cache", "NUMBA_CACHE_DIR": f"{scratch}/numba"}
        server = AppServer(Path(scratch) / "workspace", environment=environment)
        try:
            app = AppDriver(browser, server)
            seconds = time_first_look(app, pause)
            app.page.close()
            return seconds
        finally:
            # The process that compiles UMAP would outlive the server, and slow the next turn.
            children = psutil.Process(server.process.pid).children(recursive=True)
            server.kill()
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.kill()


def main() -> None:
    """Print the median seconds, with the ratio to the other checkout if there is one."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--other", type=Path, metavar="CHECKOUT", help="a folder to compare with")
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--compiled", action="store_true", help="compile UMAP beforehand")
    parser.add_argument(
        "--pause", type=float, default=0, metavar="SECONDS", help="read the first page for so long"
    )
    arguments = parser.parse_args()
    checkouts = harness.list_checkouts(parser, arguments.other)
    if arguments.compiled:
        warm_up_umap()

    rows = []
    with sync_playwright() as playwright:
        browser = launch_browser(playwright)
        for _ in range(arguments.turns):
            for name, checkout in checkouts.items():
                figures = time_new_app(browser, checkout, arguments.compiled, arguments.pause)
                for shown, seconds in figures.items():
                    print(f"{name}: {shown} after {seconds:.1f} s", file=sys.stderr)
                    rows.append({"checkout": name, "shown": shown, "seconds": seconds})

    harness.print_median_seconds("Median seconds from the click", rows, index="shown")


if __name__ == "__main__":
    main()
