"""Reading profiles as people keep them: files, folders, tar archives and KofamScan's lists."""

import io
import re
import tarfile
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from famnet.sequences.formats import format_of
from famnet.support.errors import FamnetError
from famnet.support.text import open_text, reading, without_compression

TEXT_START = b"HMMER"
BINARY_START = b"\xed\xed\xe8"  # after a byte for the version
BLOCK = 1 << 22
_END = re.compile(rb"\n//[ \t\r]*\n")


def _is_profile(start: bytes) -> bool:
    return (
        start.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(TEXT_START)
        or start[1:4] == BINARY_START
    )


def _opened(path: Path) -> Any:
    from xopen import xopen

    return xopen(str(path), "rb", threads=0)


def _in_folder(folder: Path) -> list[Path]:
    """Each library once, though it may be there as text, compressed and pressed."""
    found: dict[str, Path] = {}
    for path in sorted(folder.rglob("[!.]*")):
        name = without_compression(str(path)).removesuffix(".h3m")
        if path.is_file() and name not in found:
            if name.lower().endswith(".hmm"):  # if it is damaged, that must be an error
                found[name] = path
            else:
                with suppress(FamnetError), reading(name), _opened(path) as file:
                    if _is_profile(file.read(64)):
                        found[name] = path
    if not found:
        raise FamnetError(f"{folder} is neither a famnet model nor a folder of HMM files")
    return list(found.values())


def library_files(path: Path) -> list[Path]:
    """The files that hold a library's profiles."""
    if path.is_dir():
        return _in_folder(path)
    if path.suffix.lower() == ".hal":
        with open_text(path) as file:
            lines = [line.strip() for line in file]
        return [path.parent / line for line in lines if line and not line.startswith("#")]
    if path.suffix in (".h3f", ".h3p", ".h3i"):
        return [path.with_suffix(".h3m")]
    pressed = Path(f"{path}.h3m")
    return [pressed if pressed.exists() and not path.exists() else path]


def _text_profiles(file: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    """Each profile as a file, since HMMER expects one format version in a file."""
    rest = b""
    while block := file.read(BLOCK):
        *profiles, rest = _END.split(rest + block)
        yield from (BytesIO(text[max(text.find(TEXT_START), 0) :] + b"\n//\n") for text in profiles)
    if rest.rstrip().endswith(b"\n//"):
        yield BytesIO(rest.lstrip() + b"\n")
    elif rest.strip():
        raise FamnetError(f"{name} is cut short: its last profile does not end with //")


def _profiles(file: Any, name: str) -> Iterator[Any]:
    from pyhmmer import plan7

    for part in [file] if file.peek(4)[1:4] == BINARY_START else _text_profiles(file, name):
        try:
            for hmm in plan7.HMMFile(part):  # type: ignore[type-var]
                if not hmm.alphabet.is_amino():
                    raise FamnetError(
                        f"{name}: {hmm.name} is a DNA or RNA profile, not a protein's"
                    )
                yield hmm
        except ValueError as error:
            raise FamnetError(f"{name} is cut short or damaged: {error}") from None


def read_profiles(path: Path) -> Iterator[Any]:
    """pyhmmer's HMMs from one file or tar archive, compressed or not."""
    with reading(str(path)), _opened(path) as raw:
        file = raw if hasattr(raw, "peek") else io.BufferedReader(raw)
        start = file.peek(512)
        if _is_profile(start):
            yield from _profiles(file, str(path))
            return
        if start[257:262] != b"ustar":
            found = format_of(start.decode(errors="replace")) or (
                "other text" if start else "an empty file"
            )
            raise FamnetError(f"{path} holds no profile HMMs: it looks like {found}")
        try:
            with tarfile.open(fileobj=file, mode="r|") as archive:
                for member in archive:
                    inner: Any = member.isfile() and archive.extractfile(member)
                    if inner and _is_profile(inner.peek(64)):
                        yield from _profiles(inner, f"{member.name} in {path}")
        except tarfile.TarError as error:
            raise FamnetError(f"{path} is cut short or damaged: {error}") from None
