"""Say which stored file cannot be read, in a form that lets a caller pass over that file alone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sd2c_core.base.errors import SD2CError, explain_errors


class UnreadableFileError(SD2CError):
    """An UnreadableFileError says that a file which SD2C stored is damaged, gone or too new."""

    def __init__(self, message: str, path: Path = Path()) -> None:
        super().__init__(message)
        self.path = path

    @property
    def may_pass(self) -> bool:
        """Return whether the system refused a file that is there, as when a drive is offline."""
        cause = self.__cause__
        while cause is not None and not isinstance(cause, OSError):
            cause = cause.__cause__
        return cause is not None and not isinstance(cause, FileNotFoundError)


class NewerFormatError(UnreadableFileError):
    """A NewerFormatError says that a file is from a later release. Nothing is wrong with it."""


@contextmanager
def blame_file(path: Path, what_failed: str) -> Iterator[None]:
    """Do as `explain_errors` does, but raise an `UnreadableFileError` for this file.

    A lack of memory is no fault of the file, so it stays a plain `SD2CError`.
    """
    try:
        with explain_errors(what_failed):
            yield
    except UnreadableFileError:
        raise
    except SD2CError as error:
        if isinstance(error.__cause__, MemoryError):
            raise
        raise UnreadableFileError(str(error), path) from error


def find_read_error(read: Callable[..., object], *arguments: object) -> UnreadableFileError | None:
    """Call `read` with the arguments, and return why a file stopped it, or None if none did."""
    try:
        read(*arguments)
    except UnreadableFileError as error:
        return error
    return None


def stamp_file(path: Path) -> tuple[int, ...]:
    """Return a value that changes with a file, for the key of a cache. It is empty without one."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
