"""Files in a tar archive, read in memory: whatever a member is named, nothing is written."""

import re
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from famnet.support.errors import FamnetError


def tar_texts(path: Path, names: re.Pattern[str]) -> Iterator[tuple[re.Match[str], str]]:
    """The members whose last name matches, in the archive's order."""
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                match = names.fullmatch(member.name.rpartition("/")[2])
                if match and member.isfile() and (file := archive.extractfile(member)):
                    yield match, file.read().decode(errors="replace")
    except (tarfile.TarError, zlib.error, EOFError, OSError) as error:
        cause = str(error).splitlines()[0]
        raise FamnetError(f"cannot read {path} ({cause}); delete it to fetch it again") from None
