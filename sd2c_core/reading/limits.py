"""Refuse a wrong or hostile file before it uses up the memory.

The limits are well above real use. In each function, `name` is the file's name for the message.
"""

import zipfile

from sd2c_core.base.errors import SD2CError

MAX_FILE_BYTES = 2 * 10**9
MAX_UNPACKED_BYTES = 4 * 10**9
MAX_UNPACKED_RATIO = 200
"""The most that an archive may grow by. Text packs about 4 to 1, and spreadsheets up to 30."""
MAX_FILES = 500_000
MAX_FOLDER_DEPTH = 32
MAX_JSON_DEPTH = 64
MAX_ROWS = 5_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
_UNPACKED_BYTES_AT_ANY_RATIO = 10**8
TEXT_BYTES_AT_ANY_RATIO = 25 * 10**7


def describe_limit(limit: int, unit: str, name: str) -> str:
    """Return the sentence that says which limit a file is over."""
    return f'"{name}" has more than {limit:,} {unit}, which is the limit.'


def check_limit(amount: int, limit: int, unit: str, name: str) -> None:
    """Raise if the amount is over the limit. `unit` says what was counted, such as "rows"."""
    if amount <= limit:
        return
    message = describe_limit(limit, unit, name)
    if unit in ("rows", "bytes"):
        message += ' Split it; "sd2c label" takes collections of any length.'
    raise SD2CError(message)


def check_shape(n_rows: int, n_columns: int, name: str) -> None:
    """Raise if a table has too many rows, columns or cells."""
    check_limit(n_rows, MAX_ROWS, "rows", name)
    check_limit(n_columns, MAX_COLUMNS, "columns", name)
    check_limit(n_rows * n_columns, MAX_CELLS, "cells", name)


def check_repeated_text(n_bytes: int, file_bytes: int, name: str) -> None:
    """Raise if a file has too much text for its size, once each repeated cell is written out."""
    allowed_bytes = max(TEXT_BYTES_AT_ANY_RATIO, MAX_UNPACKED_RATIO * file_bytes)
    check_limit(n_bytes, min(allowed_bytes, MAX_UNPACKED_BYTES), "bytes of text in its cells", name)


def check_archive(archive: zipfile.ZipFile, name: str, ratio: int = MAX_UNPACKED_RATIO) -> None:
    """Raise if a zip has too many files, nests too deep, or grows by more than `ratio`.

    Its directory is enough to tell, since zipfile never yields more than a member's stated size.
    """
    members = archive.infolist()
    check_limit(len(members), MAX_FILES, "files", name)

    packed_bytes = sum(member.compress_size for member in members)
    unpacked_bytes = sum(member.file_size for member in members)
    allowed_bytes = max(_UNPACKED_BYTES_AT_ANY_RATIO, ratio * packed_bytes)
    check_limit(unpacked_bytes, min(allowed_bytes, MAX_UNPACKED_BYTES), "bytes when unpacked", name)

    depth = max((member.filename.count("/") for member in members), default=0)
    check_limit(depth, MAX_FOLDER_DEPTH, "levels of folders", name)
