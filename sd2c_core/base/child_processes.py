"""Let a new Python process import this very SD2C."""

import os
from pathlib import Path


def make_child_environment() -> dict[str, str]:
    """Return this process's environment, with the checkout (if we run from one) on PYTHONPATH.

    `streamlit run app.py` works in a checkout that was never installed, and so must its worker.
    """
    root = Path(__file__).parents[2]
    checkout = str(root) if (root / "app.py").exists() else ""
    paths = [path for path in (checkout, os.environ.get("PYTHONPATH", "")) if path]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}
