"""Define the `sd2c` command, which starts the app or runs one of four subcommands.

`fit`, `label`, `suggest` and `evaluate` each have a module, and `server` starts the app. They share
`options` (declaring and parsing), `steps` (reading the collection) and `terminal` (messages).
Results go to files or stdout, and all else to stderr. Each command imports what it needs only when
it runs, so that --help is instant.
"""

import atexit
import gc
import os
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

import click

from sd2c_core import __version__
from sd2c_core.base.child_processes import make_child_environment
from sd2c_core.base.errors import SD2CError
from sd2c_core.base.gpu_failures import (
    GRAPH_FAILURE_VARIABLE,
    GpuError,
    GraphCaptureError,
    describe_graph_failure,
)
from sd2c_core.cli import evaluate, fit, label, suggest
from sd2c_core.cli.terminal import print_message

_MISTAKE_EXIT_STATUS = 2


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--port", type=click.IntRange(1, 65535), default=8501, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, metavar="ADDRESS")
@click.option(
    "--workspace",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Where the app keeps your work.",
)
@click.option("--no-browser", is_flag=True, help="Do not open the app in the browser.")
@click.version_option(__version__)
@click.pass_context
def sd2c(
    context: click.Context, port: int, host: str, workspace: Path | None, no_browser: bool
) -> None:
    """Seed-guided document clustering. Without a command, starts the app."""
    if context.invoked_subcommand is None:
        from sd2c_core.cli.server import serve_app
        from sd2c_core.workspace import get_default_folder

        serve_app(host, port, workspace or get_default_folder(), open_browser=not no_browser)


for _command in (fit.fit, label.label, suggest.suggest, evaluate.evaluate):
    sd2c.add_command(_command)


def main(arguments: list[str] | None = None) -> None:
    """Run the command line and exit; a user's mistake gives one message and the status 2."""
    _configure_process()
    try:
        # We expand globs ourselves, so click must not do it on Windows.
        sd2c.main(arguments, prog_name="sd2c", windows_expand_args=False)
    except GraphCaptureError as error:
        _restart_without_graphs(sys.argv[1:] if arguments is None else arguments, error.cause)
    except SD2CError as error:
        print_message(f"Error: {error}")
        if isinstance(error, GpuError):
            print_message("To use the CPU, run this again with --device cpu.")
        sys.exit(_MISTAKE_EXIT_STATUS)
    except MemoryError:
        print_message("Error: Out of memory. Lower the setting sample_size.")
        sys.exit(_MISTAKE_EXIT_STATUS)


def _restart_without_graphs(arguments: list[str], cause: str) -> NoReturn:
    """Run the same command in a new process, which is told why it is to use no CUDA graphs."""
    print_message(f"{describe_graph_failure(cause)} Starting again without graphs.")
    command = [sys.executable, "-P", "-m", "sd2c_core", *arguments]
    environment = {**make_child_environment(), GRAPH_FAILURE_VARIABLE: cause}
    if sys.platform == "win32":  # There `exec` would hand the console back at once.
        sys.exit(subprocess.call(command, env=environment))
    os.execve(sys.executable, command, environment)


def _configure_process() -> None:
    """Tune the interpreter for a short, heavy run, and let the terminal take any text."""
    # By default the garbage collector spends most of a second scanning torch's modules, and
    # another on the way out.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Our own threads fill the cores, and BLAS's would only spin beside them. See `base/blas.py`.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A thread that is back from Arrow or SciPy would wait 5 ms for one that is importing torch.
    sys.setswitchinterval(0.0005)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
