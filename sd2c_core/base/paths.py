"""Turn a path that the user typed into the one that they mean."""

import os
from pathlib import Path


def expand_home(path: str | Path) -> Path:
    """Replace a leading "~" or "~user" by that home folder, and leave any other path as it is.

    `Path.expanduser` raises where no such user exists, as for the typing slip "~Documents/x".
    """
    return Path(os.path.expanduser(path))
