"""Opening users' text files, compressed or not."""

import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from famnet.support.errors import FamnetError
from famnet.support.files import StrPath

COMPRESSION = r"(?:\.(gz|bz2|xz|zst))"  # a pattern for the suffix of a compressed file


def describe(path: StrPath) -> str:
    """An input's name for messages."""
    return "standard input" if str(path) == "-" else str(path)


def without_compression(name: str) -> str:
    """A file's name without `.gz` or the like."""
    return re.sub(f"{COMPRESSION}$", "", name, flags=re.IGNORECASE)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn a fault in reading an input into an error that names the input."""
    try:
        yield
    except UnicodeError:
        raise FamnetError(f"{name} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise FamnetError(f"cannot read {name}: {error.strerror or error}") from None
    except Exception as error:
        # Each decompression library has a class for this, named like the standard one.
        broken = isinstance(error, EOFError | lzma.LZMAError | zlib.error)
        if broken or type(error).__name__ in ("error", "IsalError", "ZstdError"):
            raise FamnetError(f"{name} is cut short or corrupt: {error}") from None
        raise


@contextmanager
def open_text(path: StrPath, errors: str = "replace") -> Iterator[IO]:
    """Open a file, or `-` for standard input."""
    from xopen import xopen

    with (
        reading(describe(path)),
        xopen(path, "rt", threads=0, encoding="utf-8-sig", errors=errors) as file,
    ):
        yield file
