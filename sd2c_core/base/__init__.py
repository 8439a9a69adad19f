"""This package holds the small tools that every other package uses, and imports none of them.

`errors` has the error that users see, `progress` the reports of long work, and `settings` all that
a user can tune. `arrays` has shared linear algebra, and `devices` chooses where torch runs.
`gpu_failures` has the errors for which the app and the command know a way round, and
`child_processes` the environment of a process that they start.
`atomic` writes files safely, `unreadable` says which file failed, and `array_cache` keeps slow
results on disk. `parsers` converts text and JSON to typed values, and `hosts` tells whether an
address is local. `forks` keeps locks and thread pools working in a forked process.
`blas` keeps BLAS's threads from fighting ours. `paths` expands the "~" in a typed path.
"""

from typing import TYPE_CHECKING

from sd2c_core.base.lazy import export_lazily

if TYPE_CHECKING:
    from sd2c_core.base.array_cache import make_cache_key
    from sd2c_core.base.arrays import Array
    from sd2c_core.base.errors import RemovedError, SD2CError, include_if, pluralise, quote_names
    from sd2c_core.base.hosts import is_loopback
    from sd2c_core.base.parsers import get_parser
    from sd2c_core.base.progress import format_duration
    from sd2c_core.base.settings import DEVICES, MAX_CLUSTERS, METHODS, PUBLISHED_METHODS, Settings
    from sd2c_core.base.unreadable import UnreadableFileError

__all__ = [
    "Array",
    "DEVICES",
    "MAX_CLUSTERS",
    "METHODS",
    "PUBLISHED_METHODS",
    "RemovedError",
    "SD2CError",
    "Settings",
    "UnreadableFileError",
    "format_duration",
    "get_parser",
    "include_if",
    "is_loopback",
    "make_cache_key",
    "pluralise",
    "quote_names",
]
__getattr__ = export_lazily(
    __name__,
    {
        "array_cache": ["make_cache_key"],
        "arrays": ["Array"],
        "errors": ["RemovedError", "SD2CError", "include_if", "pluralise", "quote_names"],
        "hosts": ["is_loopback"],
        "parsers": ["get_parser"],
        "progress": ["format_duration"],
        "settings": ["DEVICES", "MAX_CLUSTERS", "METHODS", "PUBLISHED_METHODS", "Settings"],
        "unreadable": ["UnreadableFileError"],
    },
)
