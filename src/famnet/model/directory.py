"""The files of a model directory, and telling such a directory from any other."""

import json
import tarfile
from contextlib import suppress
from itertools import islice
from pathlib import Path

from famnet.support.errors import FamnetError
from famnet.support.files import WORK_PREFIX, StrPath, check_writable

FORMAT = 2
INFO = "model.json"
FAMILIES = "families.json"
PROFILES = "profiles.h3m"
WEIGHTS = "network.safetensors"
PROFILE_TABLE = "profiles.json"
MEMBERS = "members.safetensors"
FILES = [INFO, FAMILIES, PROFILES, PROFILE_TABLE, WEIGHTS, MEMBERS]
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


def is_model(path: Path) -> bool:
    """Whether a folder or a tar archive holds a model, or what is left of one."""
    if path.is_dir():
        return any((path / name).exists() for name in (INFO, FAMILIES))
    if not (path.is_file() and tarfile.is_tarfile(path)):
        return False
    with suppress(tarfile.TarError, EOFError), tarfile.open(path) as archive:
        names = (Path(member.name).name for member in archive if member.isfile())
        # A library's archive can be huge, so only its start is read.
        return bool({INFO, FAMILIES} & set(islice(names, 3 * len(FILES))))
    return False
