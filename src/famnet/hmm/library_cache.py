"""A library is prepared once, and then mapped from the user's cache folder."""

import hashlib
import json
import mmap
import os
import shutil
import weakref
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from famnet.hmm.hmm_files import library_files, read_profiles
from famnet.hmm.library import Library, Prepared, binary, prepare, read_binary
from famnet.kernels.columns import SLOTS
from famnet.sequences.packed import offsets_of
from famnet.support.errors import FamnetError
from famnet.support.files import WORK_PREFIX, cache_home
from famnet.support.progress import progress
from famnet.support.text import reading

FORMAT = 1  # raise it when the files or `column_scores` change
SMALL_BYTES = 2_000_000  # preparing a smaller library takes no longer than opening it
INFO = "library.json"
COLUMNS = "columns.bin"
PROFILES = "profiles.h3m"
INDEX_FILE = "index.npy"


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _read_all(path: Path, files: list[Path]) -> Iterator[Any]:
    hmms = chain.from_iterable(map(read_profiles, files))
    if (first := next(hmms, None)) is None:
        raise FamnetError(f"{path} holds no profile HMMs")
    return chain([first], hmms)


def _write(folder: Path, path: Path, files: list[Path]) -> None:
    indexes, labels = [], []
    with (
        (folder / COLUMNS).open("wb") as columns,
        (folder / PROFILES).open("wb") as profiles,
        progress(f"Preparing {path.name}, once", unit=" profiles") as bar,
    ):
        for hmms, part in prepare(_read_all(path, files)):
            part.index["size"] = [profiles.write(binary(hmm)) for hmm in hmms]
            columns.write(part.columns.data)
            indexes.append(part.index)
            labels += part.labels
            bar.update(len(hmms))
    np.save(folder / INDEX_FILE, np.concatenate(indexes))
    (folder / INFO).write_text(json.dumps({"source": str(path.resolve()), "labels": labels}))


def _mapped(folder: Path) -> Library:
    index, labels = np.load(folder / INDEX_FILE), json.loads((folder / INFO).read_bytes())["labels"]
    with (folder / COLUMNS).open("rb") as file:
        mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    columns = np.frombuffer(mapping, np.int16).reshape(index["length"].sum(), SLOTS)
    starts, profiles = offsets_of(index["size"]), os.open(folder / PROFILES, os.O_RDONLY)

    def hmm(number: int) -> Any:
        return read_binary(os.pread(profiles, index["size"][number], starts[number]))

    weakref.finalize(hmm, os.close, profiles)
    if os.fstat(profiles).st_size != starts[-1]:
        raise ValueError("the profiles are cut short")
    return Library(Prepared(index, labels, columns), hmm, mapping)


def _remove_stale(current: Path) -> None:
    """Remove older copies of this library, and those of libraries that are gone."""
    for info in current.parent.glob(f"[!.]*/{INFO}"):
        with suppress(OSError, ValueError):
            older = info.parent != current and info.parent.stem == current.stem
            if older or not Path(json.loads(info.read_bytes())["source"]).parent.exists():
                shutil.rmtree(info.parent)


def open_library(path: Path, files: list[Path] | None = None) -> Library:
    """Open a file, folder, archive or list of profiles. `-` is standard input.

    A caller that has the `library_files` passes them, since a large folder is slow to list.
    """
    files = library_files(path) if files is None else files
    with reading(str(path)):
        states = [file.stat() for file in files if str(file) != "-"]
    if sum(state.st_size for state in states) < SMALL_BYTES:  # as are pipes
        return Library.of(list(_read_all(path, files)))

    # The time of the last change of status cannot be set back, as that of modification can.
    stamps = [
        (str(f.resolve()), s.st_size, s.st_mtime_ns, s.st_ctime_ns)
        for f, s in zip(files, states, strict=True)
    ]
    root = cache_home() / "famnet" / "libraries"
    folder = root / f"{_digest(path.resolve())}.{_digest([FORMAT, stamps])}"
    if folder.exists():
        with suppress(OSError, ValueError, EOFError):
            return _mapped(folder)
        shutil.rmtree(folder, ignore_errors=True)
    root.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=WORK_PREFIX, dir=root) as work:
        (new := Path(work, "new")).mkdir()
        _write(new, path, files)
        library = _mapped(new)
        with suppress(OSError):  # another process has prepared the same library meanwhile
            new.rename(folder)
    _remove_stale(folder)
    return library
