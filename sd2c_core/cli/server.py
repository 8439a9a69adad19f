"""Start the Streamlit app in this process, for `sd2c` without a subcommand.

It listens on loopback unless told otherwise, and is set up to send nothing out. The *workspace* is
the folder in which the app keeps the user's collections and runs.
"""

import os
import runpy
import socket
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

from sd2c_core.base.errors import SD2CError, explain_errors
from sd2c_core.base.hosts import is_loopback

_LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}
"""A server can listen on a wildcard address, but a browser needs a real one."""
_N_CONNECTION_ATTEMPTS = 200
_SECONDS_BETWEEN_ATTEMPTS = 0.1


def find_app_folder() -> Path:
    """Return the folder of app.py: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "_app" if (package / "_app" / "app.py").exists() else package.parent


def serve_app(host: str, port: int, workspace: Path, open_browser: bool) -> None:
    """Run the app until it is stopped, or raise SD2CError if the port cannot be used."""
    from sd2c_core.workspace import Workspace

    _check_port_is_free(host, port)
    os.environ["SD2C_WORKSPACE"] = str(Workspace.open(workspace).folder)
    browser_host = _LOOPBACK_OF_WILDCARD.get(host, host)
    url_host = f"[{browser_host}]" if _is_ipv6(browser_host) else browser_host
    url = f"http://{url_host}:{port}"
    print(
        f"SD2C is at {url} and keeps your work in {workspace}. Stop it with Ctrl+C.",
        file=sys.stderr,
    )
    if not is_loopback(host):
        print(
            "Warning: anyone who can reach this port sees and can change the whole workspace.",
            file=sys.stderr,
        )
    threading.Thread(target=_load_built_in_models, daemon=True).start()
    if open_browser:
        threading.Thread(
            target=_open_browser_when_ready, args=(browser_host, port, url), daemon=True
        ).start()

    # The rest of Streamlit's configuration is in .streamlit/config.toml.
    sys.argv = [
        "streamlit",
        "run",
        str(find_app_folder() / "app.py"),
        "--logger.hideWelcomeMessage=true",
        f"--server.address={host}",
        f"--server.port={port}",
        # Without a browser address, Streamlit would look up this machine's external one.
        f"--browser.serverAddress={browser_host}",
        *(f"--server.allowedHosts={name}" for name in _list_allowed_hosts(host)),
    ]
    runpy.run_module("streamlit", run_name="__main__")


def _load_built_in_models() -> None:
    """Load what the first preview of any collection needs, while the browser is still opening."""
    from sd2c_core.features import load_word_table
    from sd2c_core.text import load_language_identifier

    load_language_identifier()
    with suppress(SD2CError):  # The page that needs the table gets this error too, and shows it.
        load_word_table()


def _is_ipv6(host: str) -> bool:
    return ":" in host


def _check_port_is_free(host: str, port: int) -> None:
    family = socket.AF_INET6 if _is_ipv6(host) else socket.AF_INET
    failure = f"Cannot listen on {host}, port {port}. Choose another --port or --host"
    with explain_errors(failure, OSError):
        socket.create_server((host, port), family=family).close()


def _list_allowed_hosts(host: str) -> list[str]:
    """Return the host names by which a browser may ask for the app.

    The list is empty if the user has set Streamlit's own variable, which then decides.
    """
    if "STREAMLIT_SERVER_ALLOWED_HOSTS" in os.environ:
        return []
    return [host, "localhost"] if is_loopback(host) else ["*"]


def _open_browser_when_ready(host: str, port: int, url: str) -> None:
    """Open the page once the server accepts connections, or give up quietly after a while."""
    for _ in range(_N_CONNECTION_ATTEMPTS):
        try:
            socket.create_connection((host, port), timeout=1).close()
        except OSError:
            time.sleep(_SECONDS_BETWEEN_ATTEMPTS)
        else:
            webbrowser.open(url)
            return
