"""Saving and opening a model: JSON, safetensors and HMMER's binary profiles."""

import json
import mmap
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import safetensors.numpy
from zlib_ng.zlib_ng import crc32  # several times as fast as zlib's

from famnet import __version__
from famnet.methods.base import Components
from famnet.methods.representatives import Representatives
from famnet.model.directory import (
    FAMILIES,
    FILES,
    FORMAT,
    INFO,
    MEMBERS,
    PROFILE_TABLE,
    PROFILES,
    WEIGHTS,
    check_target,
)
from famnet.model.migration import from_format_1
from famnet.sequences.packed import offsets_of
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath, replace_files


@contextmanager
def damaged_as_error(folder: Path) -> Iterator[None]:
    """The other files have checksums, so a fault in making sense of a model lies in model.json."""
    try:
        yield
    except (
        KeyError,
        IndexError,
        TypeError,
        ValueError,
        AttributeError,
        AssertionError,
        ArithmeticError,
        RuntimeError,
    ) as error:
        cause = " ".join(f"{type(error).__name__} {error}".split())[:120]
        raise FamnetError(
            f"{folder / INFO} was edited or is incomplete ({cause}); copy or train the model again"
        ) from None


def _checksum(info: dict[str, Any]) -> int:
    return crc32(json.dumps(info, sort_keys=True).encode())


def _contents(path: Path) -> dict[str, Any]:
    """The model's files by name, from a folder or a tar archive. Nothing is unpacked to disk."""
    contents: dict[str, Any] = {}
    if path.is_dir():
        for name in (
            name for name in FILES if (path / name).is_file() and (path / name).stat().st_size
        ):
            with (path / name).open("rb") as file:
                contents[name] = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    elif path.is_file():
        try:
            with tarfile.open(path) as archive:
                for member in archive:
                    if (name := Path(member.name).name) in contents:
                        raise FamnetError(f"{path} holds more than one model")
                    if name in FILES and member.isfile() and (inner := archive.extractfile(member)):
                        contents[name] = inner.read()
        except (tarfile.TarError, EOFError, zlib.error) as error:
            raise FamnetError(
                f"{path} is cut short or corrupt: {str(error).splitlines()[0]}"
            ) from None
    if INFO not in contents:
        raise FamnetError(f"{path} is not a famnet model: it has no {INFO}")
    return contents


def _arrays(path: Path, contents: dict[str, Any], name: str) -> dict[str, np.ndarray] | None:
    if name not in contents:
        return None
    return (
        safetensors.numpy.load_file(path / name)
        if path.is_dir()
        else safetensors.numpy.load(contents[name])
    )


@dataclass(frozen=True)
class StoredModel:
    """`profiles` has a row for each of `hmms`, and `members` are the arrays of Representatives."""

    info: dict[str, Any]
    families: pd.DataFrame
    arrays: dict[str, np.ndarray] | None
    profiles: pd.DataFrame | None = None
    hmms: Sequence[Any] | None = None
    members: dict[str, np.ndarray] | None = None
    folder: Path = Path()

    def components(self) -> Components:
        """What the model's method is made of."""
        members = Representatives.of(self.members) if self.members else None
        return Components(self.families, self.arrays, self.profiles, self.hmms, members)

    def save(self, folder: StrPath, force: bool = False) -> None:
        """Write the model directory, whole or not at all."""
        contents = {FAMILIES: json.dumps(self.families.to_dict("list")).encode()}
        if self.profiles is not None and self.hmms is not None:
            table = self.profiles.assign(hmm_bytes=list(map(len, self.hmms)))
            contents |= {
                PROFILES: b"".join(self.hmms),
                PROFILE_TABLE: json.dumps(table.to_dict("list")).encode(),
            }
        for name, arrays in (WEIGHTS, self.arrays), (MEMBERS, self.members):
            if arrays is not None:
                contents[name] = safetensors.numpy.save(arrays)
        checksums = {name: crc32(content) for name, content in contents.items()}
        info = self.info | {"format": FORMAT, "famnet": __version__, "crc32": checksums}
        contents[INFO] = json.dumps(info | {"checksum": _checksum(info)}, indent=1).encode()
        check_target(folder, force)
        replace_files(folder, contents, FILES)

    @classmethod
    def load(cls, folder: StrPath) -> "StoredModel":
        """Open a model directory or a tar archive of one, and check its files."""
        path = Path(folder)
        contents = _contents(path)
        with damaged_as_error(path):
            info = json.loads(contents.pop(INFO)[:])
            if info["format"] > FORMAT:
                raise FamnetError(
                    f"{folder} has model format {info['format']}, and famnet {__version__} reads "
                    f"up to {FORMAT}; upgrade famnet"
                )
            if info["format"] != 1 and info.pop("checksum") != _checksum(info):
                raise ValueError("its checksum differs")
            for name, checksum in info["crc32"].items():
                if name not in contents or crc32(contents[name]) != checksum:
                    raise FamnetError(
                        f"{path / name} is missing, cut short or changed; copy the model again"
                    )
            contents = {name: contents[name] for name in info["crc32"]}
            families, hmms = pd.DataFrame(json.loads(contents[FAMILIES][:])), None
            profiles = (
                pd.DataFrame(json.loads(contents[PROFILE_TABLE][:]))
                if PROFILE_TABLE in contents
                else None
            )
            if info["format"] == 1:
                families, profiles = from_format_1(info, families)
            if profiles is not None:
                data = memoryview(contents[PROFILES])
                starts = offsets_of(profiles.hmm_bytes.to_numpy())
                hmms = [data[start:stop] for start, stop in pairwise(starts.tolist())]
        arrays, members = (_arrays(path, contents, name) for name in (WEIGHTS, MEMBERS))
        return cls(info, families, arrays, profiles, hmms, members, path)
