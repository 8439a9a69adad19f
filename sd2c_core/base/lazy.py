"""Put off work until its result is first used: a package's imports, or the items of a mapping.

`base` and `network` export lazily so that the training loop imports on a GPU machine that has only
torch and NumPy, and `reporting` so that writing a CSV file does not wait for Plotly or python-pptx.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


def export_lazily(
    package: str, names_by_module: Mapping[str, Sequence[str]]
) -> Callable[[str], Any]:
    """Return the `__getattr__` of a package that exports these names of its modules."""
    module_of_name = {name: module for module, names in names_by_module.items() for name in names}

    def get_export(name: str) -> Any:
        if name not in module_of_name:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{module_of_name[name]}"), name)

    return get_export


class LazyMapping(Mapping[Key, Value]):
    """A LazyMapping computes all of its items, once, when the first of them is asked for."""

    def __init__(self, compute: Callable[[], Mapping[Key, Value]]) -> None:
        self._get_items = cache(compute)

    def __getitem__(self, key: Key) -> Value:
        return self._get_items()[key]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._get_items())

    def __len__(self) -> int:
        return len(self._get_items())
