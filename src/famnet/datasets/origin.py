"""Where a source's files come from, and whether they are the published ones."""

from pathlib import Path

from famnet.datasets.download import (
    ATTEMPTS,
    USE_MIRROR,
    address,
    download,
    has_checksum,
    published_md5,
)
from famnet.datasets.releases import FILES, PINNED, SECOND_ADDRESSES, files_of, upstream_of
from famnet.support.errors import FamnetError
from famnet.support.files import cache_home
from famnet.support.progress import log


def fetch(source: str, target: Path, mirror: str | None, listing: Path | None = None) -> None:
    """Download the source's file of that name. A mirror's need not match a pinned checksum."""
    name, listed = target.name, published_md5(listing, target.name) if listing else None
    url = address(upstream_of(source), source, name, mirror)
    if mirror:
        download(url, target, listed)
        return
    advice = (
        f"Some servers refuse scripts. Save it from a browser as {target.absolute()}, and run "
        f"again. {USE_MIRROR}"
    )
    if source not in SECOND_ADDRESSES:
        download(url, target, listed or PINNED.get(name), advice)
        return
    try:
        download(url, target, None, "Trying another address", ATTEMPTS // 3)
    except FamnetError as error:
        log.warning(error)
        download(f"{SECOND_ADDRESSES[source]}/{name}", target, PINNED[name], advice)


def cached(source: str) -> Path:
    """A source's one file, for `famnet train`: fetched once into the user's cache."""
    name = FILES[source].file
    if not (target := cache_home() / "famnet" / name).exists():
        advice = f"Put a copy at {target}, or name one in the method's settings"
        download(f"{upstream_of(source)}/{name}", target, PINNED.get(name), advice)
    return target


def differing_files(source: str, folder: Path) -> list[str] | None:
    """The files that lack their pinned checksum, or None if that cannot be told."""
    names = files_of(source)
    if not all(name in PINNED and (folder / name).exists() for name in names):
        return None
    return [name for name in names if not has_checksum(folder / name, PINNED[name])]
