"""Fetching a file: resumed, retried and checked before it takes its name."""

import gzip
import hashlib
import re
import shutil
import zlib
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import requests
import tenacity

from famnet.errors import FamnetError
from famnet.runtime import log, progress

ATTEMPTS = 6  # in a row without getting further
FIRST_WAIT = 1.0
TIMEOUT = 60


class _Transient(Exception):
    """Worth another attempt."""


def address(upstream: str, source: str, name: str, mirror: str | None) -> str:
    return f"{mirror.rstrip('/')}/{source}/{name}" if mirror else f"{upstream}/{name}"


def published_md5(listing: Path, name: str) -> str | None:
    for line in listing.read_text(errors="replace").splitlines():
        if name in re.split(r"[\s*/()]+", line) and (
            md5 := re.search(r"\b[0-9a-fA-F]{32}\b", line)
        ):
            return md5[0].lower()
    log.warning(f"{listing} does not list {name}; its length and integrity are checked instead")
    return None


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _receive(url: str, part: Path, name: str) -> None:
    have = _size(part)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as response:
        status = response.status_code
        resumed = response.headers.get("Content-Range", "").startswith(f"bytes {have}-")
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
            for block in response.iter_content(1 << 16):  # raises if it ends short of its length
                bar.update(file.write(block))


def _fault(part: Path, name: str, md5: str | None) -> str | None:
    with part.open("rb") as file:
        start = file.read(512).lstrip()
        if not start or start.startswith(b"<"):
            return "it is empty or a web page, not the data"
        file.seek(0)
        if md5:
            found = hashlib.file_digest(
                file, lambda: hashlib.md5(usedforsecurity=False)
            ).hexdigest()
            return None if found == md5 else f"its MD5 is {found}, not the published {md5}"
        if name.endswith(".gz"):
            try:
                with gzip.open(file) as archive:
                    while archive.read(1 << 20):
                        pass
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                return f"the archive is corrupt ({error})"
    return None


def _attempt(url: str, part: Path, name: str, md5: str | None) -> None:
    remote = urlsplit(url).scheme in ("http", "https")
    if remote:
        _receive(url, part, name)
    else:
        shutil.copyfile(url2pathname(urlsplit(url).path) if url.startswith("file:") else url, part)
    if fault := _fault(part, name, md5):
        part.unlink()
        raise (_Transient if remote else FamnetError)(fault)


def download(url: str, target: Path, md5: str | None = None) -> None:
    """Fetch an address, or copy a path. What an earlier call left unfinished is continued."""
    tag = hashlib.sha256(url.encode()).hexdigest()[:8]  # never continue another server's file
    part = target.with_name(f"{target.name}.{tag}.part")
    part.parent.mkdir(parents=True, exist_ok=True)
    furthest = stalled = 0

    def give_up(state: tenacity.RetryCallState) -> bool:
        nonlocal furthest, stalled
        stalled = 0 if _size(part) > furthest else stalled + 1
        furthest = max(furthest, _size(part))
        log.warning(f"{url}: {state.outcome and state.outcome.exception()}")
        return stalled >= ATTEMPTS

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type((_Transient, requests.RequestException)),
        stop=give_up,
        wait=lambda _: FIRST_WAIT * 2**stalled,
        reraise=True,
    )
    try:
        retrying(_attempt, url, part, target.name, md5)
    except (_Transient, FamnetError, OSError) as error:
        raise FamnetError(
            f"cannot fetch {url}: {error}. The setting `mirror` names a folder or URL to use "
            "in place of the upstream servers"
        ) from None
    part.replace(target)
