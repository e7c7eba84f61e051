"""Values for a rule's `params` that change when its results are out of date."""

import hashlib
import inspect
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from zlib_ng.zlib_ng import crc32

from famnet.methods import METHODS
from famnet.methods.base import Method
from famnet.support.fingerprint import fingerprint, parse_module
from famnet.support.shipped import pipeline_folder


def code_of(script: str, method: type[Method] | None = None) -> str:
    """A checksum of the code that a script runs. Of all methods, only `method` counts."""
    files = {other: Path(inspect.getfile(other)) for other in METHODS.values()}
    roots = [pipeline_folder() / "workflow" / "scripts" / f"{script}.py"]
    if method:
        roots.append(files[method])
        # A method may build on another one, which the registry's imports must not hide.
        roots += parse_module(files[method])[1]
    return fingerprint(*roots, ignored=frozenset(files.values()))


def contents_of(paths: Iterable[str]) -> str:
    """A checksum of users' files and folders. Their dates say nothing: `cp -p` keeps an old one."""
    files = (file for path in map(Path, paths) for file in [path, *sorted(path.glob("[!.]*"))])
    return hashlib.sha256(
        repr([_checksum(file) for file in files if file.is_file()]).encode()
    ).hexdigest()[:16]


@cache
def _checksum(path: Path) -> tuple[int, int]:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = crc32(block, checksum)
        return file.tell(), checksum
