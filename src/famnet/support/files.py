"""Writing files and folders whole or not at all."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from famnet.support.errors import FamnetError

StrPath = str | os.PathLike[str]


def file_name(name: str) -> str:
    """A user's name as one part of a path. Different names stay different."""
    safe = quote(name, safe="")
    safe = "%2E" + safe[1:] if safe.startswith(".") else safe
    if len(safe) <= 150:
        return safe
    return f"{safe[:130]}~{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def is_stream(path: Path) -> bool:
    """A pipe or a device, which is written to and never replaced."""
    return path.exists() and not (path.is_file() or path.is_dir())


@contextmanager
def staged(target: StrPath) -> Iterator[Path]:
    """A path to write a file or a folder to, which replaces `target` if the block succeeds."""
    target = Path(target)
    if is_stream(target):
        yield target
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    workshop = Path(tempfile.mkdtemp(prefix=".famnet-", dir=target.parent))
    new = workshop / f"new{target.suffix}"
    try:
        yield new
        if target.is_dir() and new.is_dir():
            target.rename(workshop / "old")
        new.replace(target)
    finally:
        if (workshop / "old").exists() and not target.exists():  # stopped between the two renames
            (workshop / "old").rename(target)
        shutil.rmtree(workshop)


def refuse_clashes(outputs: list[Path], inputs: list[Path]) -> None:
    """Refuse outputs that would overwrite an input, a folder or each other."""
    taken = {path.resolve() for path in inputs}
    for output in outputs:
        if output.is_dir():
            raise FamnetError(f"{output} is a folder; give the name of a file")
        if output.resolve() in taken:
            raise FamnetError(f"{output} is an input or another output; give another name")
        taken.add(output.resolve())


def check_writable(target: StrPath) -> None:
    """Find out before the work, not after it."""
    target = Path(target)
    if is_stream(target):
        return
    folder = next(parent for parent in target.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise FamnetError(f"cannot write {target}: {folder} is not a writable folder")
