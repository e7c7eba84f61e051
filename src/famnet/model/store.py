"""The model directory: JSON, safetensors and HMMER's binary profiles."""

import json
import mmap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import safetensors.numpy
from zlib_ng.zlib_ng import crc32  # several times as fast as zlib's

from famnet import __version__
from famnet.support.errors import FamnetError
from famnet.support.files import WORK_PREFIX, StrPath, check_writable, replace_files

FORMAT = 1
INFO = "model.json"
FAMILIES = "families.json"
PROFILES = "profiles.h3m"
NETWORK = "network.safetensors"
FILES = [INFO, FAMILIES, PROFILES, NETWORK]
HARMLESS = {".snakemake_timestamp", ".DS_Store", "lost+found"}


def _is_famnets(path: Path) -> bool:
    try:
        return {"format", "famnet"} <= json.loads(path.read_bytes()).keys()
    except (OSError, ValueError, AttributeError):
        return False


def check_target(folder: StrPath, force: bool) -> None:
    """Refuse a place whose contents would be lost. `force` gives up a model, nothing else."""
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise FamnetError(f"{folder} is a file; a model needs a folder")
    if folder.resolve() == Path.cwd():
        raise FamnetError("a model needs a folder to itself, not the current one")
    names = {path.name for path in folder.glob("*") if not path.name.startswith(WORK_PREFIX)}
    names -= HARMLESS
    if others := sorted(names - set(FILES) if _is_famnets(folder / INFO) else names):
        raise FamnetError(
            f"{folder} holds {others[0]}, which is no part of a famnet model; use a new folder"
        )
    if names and not force:
        raise FamnetError(f"{folder} already holds a model; use another folder, or --force")
    check_writable(folder)


def read_info(folder: StrPath) -> dict[str, Any]:
    """The contents of a model's `model.json`."""
    path = Path(folder) / INFO
    if not path.is_file():
        raise FamnetError(f"{folder} is not a famnet model: it has no {INFO}")
    try:
        info = json.loads(path.read_bytes())
        newer = info["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise FamnetError(f"{path} is damaged, or not famnet's") from None
    if newer:
        raise FamnetError(
            f"{folder} has model format {info['format']}, and famnet {__version__} reads up to "
            f"{FORMAT}; upgrade famnet"
        )
    return info


def _mapped(path: Path, checksum: int) -> Any:
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if crc32(content) == checksum:
            return content
    raise FamnetError(f"{path} is missing, cut short or changed; copy or train the model again")


@dataclass(frozen=True)
class StoredModel:
    info: dict[str, Any]
    families: pd.DataFrame
    profiles: Any  # bytes, or None
    arrays: dict[str, np.ndarray] | None

    def save(self, folder: StrPath, force: bool = False) -> None:
        """Write the model directory, whole or not at all."""
        contents = {FAMILIES: json.dumps(self.families.to_dict("list")).encode()}
        if self.profiles is not None:
            contents[PROFILES] = self.profiles
        if self.arrays is not None:
            contents[NETWORK] = safetensors.numpy.save(self.arrays)
        checksums = {name: crc32(content) for name, content in contents.items()}
        info = {"format": FORMAT, "famnet": __version__, **self.info, "crc32": checksums}
        contents[INFO] = json.dumps(info, indent=1).encode()
        check_target(folder, force)
        replace_files(folder, contents, FILES)

    @classmethod
    def load(cls, folder: StrPath) -> "StoredModel":
        """Open a model directory, and check its files."""
        info, folder = read_info(folder), Path(folder)
        contents = {name: _mapped(folder / name, crc) for name, crc in info["crc32"].items()}
        families = pd.DataFrame(json.loads(contents[FAMILIES][:]))
        arrays = safetensors.numpy.load_file(folder / NETWORK) if NETWORK in contents else None
        return cls(info, families, contents.get(PROFILES), arrays)
