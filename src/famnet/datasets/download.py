"""Fetching a file: resumed, retried and checked before it takes its name."""

import bz2
import errno
import gzip
import hashlib
import re
import shutil
import zipfile
import zlib
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit
from urllib.request import url2pathname

import requests
import tenacity
from urllib3.exceptions import HTTPError

from famnet.support.errors import FamnetError
from famnet.support.progress import log, progress

ATTEMPTS = 6  # in a row without getting further
FIRST_WAIT = 1.0
TIMEOUT = 60
USE_MIRROR = "The setting `mirror` names a folder or URL to use in place of the upstream servers"


class _Transient(Exception):
    """Worth another attempt."""


def address(upstream: str, source: str, name: str, mirror: str | None) -> str:
    """Where to fetch a file: from the mirror if there is one."""
    return f"{mirror.rstrip('/')}/{source}/{name}" if mirror else f"{upstream}/{name}"


def published_md5(listing: Path, name: str) -> str | None:
    """A file's MD5 in a list of checksums, or None if it is not listed."""
    for line in listing.read_text(errors="replace").splitlines():
        if name in re.split(r"[\s*/()]+", line) and (
            md5 := re.search(r"\b[0-9a-fA-F]{32}\b", line)
        ):
            return md5[0].lower()
    log.warning(f"{listing} does not list {name}; its length and integrity are checked instead")
    return None


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _receive(url: str, part: Path, name: str, maybe_whole: bool = False) -> bool:
    """Fetch what `part` lacks. False if the server did not mark the end, so that it may be cut."""
    have = _size(part)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as response:
        status = response.status_code
        resumed = response.headers.get("Content-Range", "").startswith(f"bytes {have}-")
        if status == 416 and maybe_whole:
            return True
        if status == 416 or (status == 206 and not resumed):
            part.unlink(missing_ok=True)
            raise _Transient("the server cannot resume")
        if status not in (200, 206):
            passing = status in (408, 429) or status >= 500
            raise (_Transient if passing else FamnetError)(f"the server answered {status}")
        have = have if status == 206 else 0
        length = response.headers.get("Content-Length")
        total = have + int(length) if length else None
        with (
            part.open("ab" if have else "wb") as file,
            progress(name, total=total, initial=have, unit="B", unit_scale=True) as bar,
        ):
            # Some servers label a .gz file as encoded, though it is to be saved as it is.
            for block in response.raw.stream(1 << 16, decode_content=not name.endswith(".gz")):
                bar.update(file.write(block))
        return bool(length or response.raw.chunked)


def _read_through(file: IO[bytes], name: str) -> None:
    """Reading an archive to its end tests the checksums inside it."""
    if name.endswith(".zip"):
        if member := zipfile.ZipFile(file).testzip():
            raise zipfile.BadZipFile(f"at {member}")
    elif name.endswith((".gz", ".bz2")):
        with gzip.open(file) if name.endswith(".gz") else bz2.open(file) as archive:
            while archive.read(1 << 20):
                pass


def _digest(path: Path, like: str) -> tuple[str, str]:
    """The name of the kind of checksum that `like` is, and the file's checksum of that kind."""
    algorithm = {32: "md5", 40: "sha1", 64: "sha256"}[len(like)]
    header = b"blob %d\0" % _size(path) * (algorithm == "sha1")  # as git hashes a file
    with path.open("rb") as file:
        digest = hashlib.file_digest(
            file, lambda: hashlib.new(algorithm, header, usedforsecurity=False)
        )
    return algorithm.upper(), digest.hexdigest()


def has_checksum(path: Path, checksum: str) -> bool:
    """`checksum` is an MD5, a git blob's SHA-1 or a SHA-256."""
    return _digest(path, checksum)[1] == checksum


def _fault(part: Path, name: str, checksum: str | None) -> str | None:
    with part.open("rb") as file:
        start = file.read(512).lstrip()
        if not start or start.startswith(b"<"):
            return "it is empty or a web page, not the data"
        if checksum:
            algorithm, found = _digest(part, checksum)
            return (
                None
                if found == checksum
                else f"its {algorithm} is {found}, not the published {checksum}"
            )
        file.seek(0)
        try:
            _read_through(file, name)
        except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
            return f"the archive is corrupt ({error})"
    return None


def _attempt(url: str, part: Path, name: str, checksum: str | None) -> None:
    remote = urlsplit(url).scheme in ("http", "https")
    if remote:
        if not _receive(url, part, name) and not checksum:
            size = _size(part)
            if not _receive(url, part, name, maybe_whole=True) and _size(part) != size:
                raise _Transient("the connection closed before the end")
    else:
        shutil.copyfile(url2pathname(urlsplit(url).path) if url.startswith("file:") else url, part)
    if fault := _fault(part, name, checksum):
        part.unlink()
        raise (_Transient if remote else FamnetError)(fault)


def download(
    url: str,
    target: Path,
    checksum: str | None = None,
    advice: str = USE_MIRROR,
    attempts: int = ATTEMPTS,
) -> None:
    """Fetch an address, or copy a path, and check it against `checksum`.

    What an earlier call left unfinished is continued.
    """
    tag = hashlib.sha256(url.encode()).hexdigest()[:8]  # never continue another server's file
    part = target.with_name(f"{target.name}.{tag}.part")
    part.parent.mkdir(parents=True, exist_ok=True)
    furthest = stalled = 0

    def give_up(state: tenacity.RetryCallState) -> bool:
        nonlocal furthest, stalled
        stalled = 0 if _size(part) > furthest else stalled + 1
        furthest = max(furthest, _size(part))
        log.warning(f"{url}: {state.outcome and state.outcome.exception()}")
        return stalled >= attempts

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type((_Transient, requests.RequestException, HTTPError)),
        stop=give_up,
        wait=lambda _: FIRST_WAIT * 2**stalled,
        reraise=True,
    )
    try:
        retrying(_attempt, url, part, target.name, checksum)
    except (_Transient, FamnetError, OSError, HTTPError) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise FamnetError(f"cannot write {target}: {error.strerror}") from None
        raise FamnetError(f"cannot fetch {url}: {error}. {advice}") from None
    part.replace(target)
