"""UMAP compiles itself on first use. That happens apart, so that no run waits for it."""

import os
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from sd2c_core.analysis.maps import compile_umap
from sd2c_core.base.caching import ArrayCache, key_of


@cache
def _marker() -> Path:
    folder = ArrayCache.of_user().folder
    assert folder is not None
    return folder / key_of("umap-compiled", sys.prefix, version("umap-learn"), version("numba"))


def umap_is_compiled() -> bool:
    return _marker().exists() or os.environ.get("NUMBA_DISABLE_JIT") == "1"


def warm_umap() -> None:
    _marker().parent.mkdir(parents=True, exist_ok=True)
    with FileLock(_marker().with_suffix(".lock")):
        if not _marker().exists():
            compile_umap()
            _marker().touch()
