"""Test the package as a user installs it, outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from browser_driver import AppDriver, AppServer

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]


def test_a_built_wheel_fits_and_serves_every_page(browser, sd2c, tmp_path):
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
    subprocess.run([*install, "--target", tmp_path / "site", CHECKOUT], check=True)
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    print_app_folder = "from sd2c_core.cli.server import find_app_folder; print(find_app_folder())"
    assert str(tmp_path / "site") in subprocess.check_output(
        [sys.executable, "-c", print_app_folder], env=environment, text=True
    )
    command = [sys.executable, str(tmp_path / "site" / "bin" / "sd2c")]
    subprocess.run(
        [*command, *"fit tickets.csv --seeds seeds.txt --output out.csv --set steps=20".split()],
        env=environment,
        check=True,
    )

    server = AppServer(
        tmp_path / "workspace", command=command, environment=environment, with_worker=False
    )
    try:
        app = AppDriver(browser, server)
        for name in sorted(path.stem for path in (CHECKOUT / "pages").glob("[a-z]*.py")):
            app.page.goto(f"{server.url}/{name}")
            app.expect_text("Open a collection first")
        app.open()
        app.expect_text("Open the demo")
        assert not app.outside_requests
    finally:
        server.close()
