"""Writing files and folders whole or not at all."""

import errno
import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any
from urllib.parse import quote

from famnet.support.errors import FamnetError

StrPath = str | os.PathLike[str]
WORK_PREFIX = ".famnet-"


def file_name(name: str) -> str:
    """A user's name as one part of a path. Different names stay different."""
    safe = quote(name, safe="")
    safe = "%2E" + safe[1:] if safe.startswith(".") else safe
    if len(safe) <= 150:
        return safe
    return f"{safe[:130]}~{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def is_stream(path: Path) -> bool:
    """A pipe, a device or an open descriptor such as /dev/stdout. These are never replaced."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        return True
    while path.is_symlink() and path.exists():
        if re.fullmatch(r"/dev/fd|/proc/.*/fd", str(path.parent.resolve())):
            return True
        path = path.parent / path.readlink()
    return False


def _keep_access(old: Path, new: Path) -> None:
    """Give `new` the owner, group, permissions and access lists of `old`, as far as is allowed."""
    status = old.stat()
    for owner in -1, status.st_uid:
        with suppress(PermissionError):
            os.chown(new, owner, status.st_gid)
    shutil.copystat(old, new)
    os.utime(new)


@contextmanager
def staged(target: StrPath) -> Iterator[Path]:
    """A path to write a file to, which replaces `target` if the block succeeds."""
    target = Path(target).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=WORK_PREFIX, dir=target.parent) as work:
        yield (new := Path(work, "new"))
        if target.exists():
            _keep_access(target, new)
        try:
            new.replace(target)
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            shutil.copyfile(new, target)  # a file that is mounted, as in a container


@contextmanager
def open_output(target: StrPath | None) -> Iterator[IO[bytes]]:
    """Open a file that is written whole or not at all, or a stream. None is standard output."""
    if target is None or target == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif is_stream(Path(target)):
        with Path(target).open("ab") as file:
            yield file
    else:
        with staged(target) as path, path.open("wb") as file:
            yield file


def replace_files(folder: StrPath, contents: Mapping[str, Any], old_names: list[str]) -> None:
    """Write files in place of `old_names`, all or none. Other files and the folder itself stay.

    The folder is not renamed, since it may be a mount point.
    """
    folder = Path(folder)
    created, old = not folder.exists(), [name for name in old_names if (folder / name).exists()]
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as undo:
        if created:
            undo.callback(folder.rmdir)
        work = Path(tempfile.mkdtemp(prefix=WORK_PREFIX, dir=folder))
        undo.callback(shutil.rmtree, work)
        for name, content in contents.items():
            (work / name).write_bytes(content)
            if old:
                _keep_access(folder / (name if name in old else old[0]), work / name)
        moves = [(folder / name, work / f"{name}.old") for name in old]
        for source, target in moves + [(work / name, folder / name) for name in contents]:
            source.rename(target)
            undo.callback(target.rename, source)
        undo.pop_all()
        shutil.rmtree(work)


def refuse_clashes(outputs: list[Path], inputs: list[Path]) -> None:
    """Refuse outputs that would overwrite an input, a folder or each other."""
    taken = {path.resolve() for path in inputs}
    for output in outputs:
        if output.is_dir():
            raise FamnetError(f"{output} is a folder; give the name of a file")
        if output.resolve() in taken and not output.is_char_device():
            raise FamnetError(f"{output} is an input or another output; give another name")
        taken.add(output.resolve())


def check_writable(target: StrPath) -> None:
    """Raise an error now if a file or folder could not be written after the work."""
    if is_stream(Path(target)):
        return
    path = Path(target).resolve()
    if path.is_file() and not os.access(path, os.W_OK):
        raise FamnetError(f"cannot write {target}: it is read-only")
    folder = path if path.is_dir() else next(parent for parent in path.parents if parent.exists())
    try:
        TemporaryDirectory(prefix=WORK_PREFIX, dir=folder).cleanup()
    except OSError:
        raise FamnetError(f"cannot write {target}: {folder} is not a writable folder") from None


def cache_home() -> Path:
    """The user's folder for caches. If that is read-only, a private one among temporary files."""
    import platformdirs

    with suppress(FamnetError):
        check_writable(home := platformdirs.user_cache_path())
        return home
    folder = Path(tempfile.gettempdir(), f"famnet-cache-{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise FamnetError(f"{folder} is another user's; set XDG_CACHE_HOME to a writable folder")
    return folder
