"""Opening users' text files, compressed or not."""

import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from famnet.support.errors import FamnetError
from famnet.support.files import StrPath


def describe(path: StrPath) -> str:
    """An input's name for messages."""
    return "standard input" if path == "-" else str(path)


@contextmanager
def open_text(path: StrPath, encoding: str = "utf-8-sig", errors: str = "replace") -> Iterator[IO]:
    """Open a file, or `-` for standard input. Faults in reading it are reported with its name."""
    from xopen import xopen

    try:
        with xopen(path, "rt", threads=0, encoding=encoding, errors=errors) as file:
            yield file
    except UnicodeError:
        raise FamnetError(f"{describe(path)} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise FamnetError(f"cannot read {describe(path)}: {error.strerror or error}") from None
    except Exception as error:
        # Each decompression library has its own class, named like the standard one.
        broken = isinstance(error, EOFError | lzma.LZMAError | zlib.error)
        if broken or type(error).__name__ in ("error", "IsalError", "ZstdError"):
            raise FamnetError(f"{describe(path)} is cut short or corrupt: {error}") from None
        raise
