"""Downloading a published HMM library into a folder, with a record of what it is."""

import json
import re
import shutil
from contextlib import suppress
from datetime import date
from pathlib import Path

from famnet.datasets.releases import LIBRARIES
from famnet.support.errors import FamnetError
from famnet.support.files import WORK_PREFIX, check_writable
from famnet.support.text import open_text

RECORD = "famnet-library.json"


def data_folder(name: str) -> Path:
    """Where `famnet get` keeps a library or a model."""
    import platformdirs

    return platformdirs.user_data_path("famnet") / name


def read_record(folder: Path) -> dict[str, str] | None:
    """What `fetch_library` noted, or None if the folder is not its work."""
    if not (folder / RECORD).is_file():
        return None
    try:
        record = json.loads((folder / RECORD).read_bytes())
        return {
            key: record[key]
            for key in ("source", "release", "licence", "address")
            if LIBRARIES[record["source"]]
        }
    except (ValueError, KeyError, TypeError):
        raise FamnetError(f"{folder / RECORD} is damaged; run famnet get again") from None


def fetch_library(source: str, folder: Path, mirror: str | None) -> None:
    """Download all of a library's files, and then put them in place of any earlier release."""
    from famnet.datasets.download import address, download, published_md5

    release, arriving = LIBRARIES[source], folder / f"{WORK_PREFIX}download"
    if taken := [
        name for name in release.files if (folder / name).exists() and not read_record(folder)
    ]:
        raise FamnetError(f"{folder} already holds a {taken[0]} of yours; use another folder")
    check_writable(folder)

    def fetch(name: str, checksum: str | None = None) -> Path:
        advice = "--mirror names a folder or URL to use in place of the upstream server"
        download(address(release.upstream, source, name, mirror), arriving / name, checksum, advice)
        return arriving / name

    listing = release.checksums and fetch(release.checksums)
    for name in release.files:
        fetch(name, published_md5(listing, name) if listing else None)
    named = f"as of {date.today()}"
    if release.version:
        with (
            suppress(FamnetError),
            open_text(fetch(release.version)) as file,
        ):  # a mirror may lack it
            named = f"{file.readline().rpartition(':')[2].strip()}, {named}"
    for name in release.files:
        (arriving / name).replace(folder / name)
    origin = address(release.upstream, source, release.profiles, mirror)
    record = {
        "source": source,
        "release": named,
        "licence": release.licence,
        "address": re.sub(r"//[^/]*@", "//", origin),
    }
    (folder / RECORD).write_text(json.dumps(record, indent=1))
    shutil.rmtree(arriving)
