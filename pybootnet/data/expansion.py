"""Opening compressed files, within a limit on what they expand to."""

import bz2
import contextlib
import gzip
import lzma
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pybootnet.errors import InputError

LARGEST_BYTES = 2**30
BYTES_PER_CELL = 8
# A row takes as much memory as this many cells, even if it is empty.
CELLS_PER_ROW = 8
OPENERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ\x00": lzma.open}


def check_size(path: Path, n_bytes: float) -> None:
    """Refuse a file that takes more than the limit once it is unpacked."""
    if n_bytes > LARGEST_BYTES:
        raise InputError(
            f"{path.name} expands to more than the limit of {LARGEST_BYTES / 2**30:g} GiB. Save only the rows and "
            "columns that you need."
        )


def check_cells(path: Path, n_rows: int, n_columns: int) -> None:
    """Apply the limit to a table, whose empty cells take no room in a file."""
    check_size(path, n_rows * n_columns * BYTES_PER_CELL)


def check_archive(path: Path) -> None:
    """Apply the limit to a zip archive. zipfile never reads past the sizes that an archive declares."""
    with zipfile.ZipFile(path) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()))


def expanded_bytes(path: Path) -> bytes:
    """The content of a file that may be compressed with gzip, bzip2 or xz."""
    content = path.read_bytes()
    for signature, opener in OPENERS.items():
        if content.startswith(signature):
            with opener(path) as stream:
                return _read_within_limit(path, stream)
    return content


def only_member(path: Path) -> bytes:
    """The content of a zip archive that holds one file."""
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
        if len(names) != 1:
            raise InputError(f"{path.name} holds {len(names)} files. Unpack it, and give the one with the data.")
        with archive.open(names[0]) as stream:
            return _read_within_limit(path, stream)


def _read_within_limit(path: Path, stream: Any) -> bytes:
    blocks, size = [], 0
    while block := stream.read(2**20):
        size += len(block)
        check_size(path, size)
        blocks.append(block)
    return b"".join(blocks)


@contextlib.contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """A block in which whatever a library raises about a damaged file becomes an InputError."""
    if not path.is_file():
        raise InputError(f"There is no file {str(path)!r}.")
    try:
        yield
    except (InputError, MemoryError, PermissionError):
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise InputError(
            f"{path.name} cannot be read as {kind} ({cause}). It may be damaged, cut short or of another kind."
        ) from error
