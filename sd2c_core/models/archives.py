"""Pack a folder into a zip file and back, taking only the file names that SD2C itself writes.

`allowed` is a regular expression for those relative paths, so a zip cannot write anywhere else.
"""

import io
import re
import shutil
import zipfile
from pathlib import Path

from sd2c_core.base.errors import SD2CError
from sd2c_core.reading import limits, list_unwrapped_members

_MAX_COMPRESSION_RATIO = 1100
"""An array of zeros shrinks as far as a zip can, so the usual limit would refuse our own files."""


def pack_folder(folder: Path, allowed: str) -> bytes:
    """Return a zip of the folder's allowed files."""
    content = io.BytesIO()
    with zipfile.ZipFile(
        content, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as archive:
        for path in sorted(folder.rglob("*")):
            if re.fullmatch(allowed, name := path.relative_to(folder).as_posix()):
                archive.write(path, name)
    return content.getvalue()


def unpack_folder(content: bytes, name: str, allowed: str, folder: Path) -> None:
    """Extract the zip called `name` into the folder, or refuse it if it holds any other file.

    A folder around all its files is left out, and so is a file manager's litter.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.check_archive(archive, name, _MAX_COMPRESSION_RATIO)
        members = list_unwrapped_members(archive)
        if foreign := [path for path in members if not re.fullmatch(allowed, path)]:
            # A file beside the folder makes all those in it look foreign, so it is the one to name.
            outermost = members[min(foreign, key=lambda path: path.count("/"))].filename
            raise SD2CError(f'"{name}" holds a file that SD2C did not put there: "{outermost}".')
        for path, member in members.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as source, (folder / path).open("wb") as file:
                shutil.copyfileobj(source, file)
