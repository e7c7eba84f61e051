"""Where each database is published, and under which file names."""

from collections.abc import Callable
from typing import NamedTuple


class CogRelease(NamedTuple):
    assignments: str
    fasta: str
    names: str
    categories: str
    checksums: str | None
    upstream: str
    header_key: Callable[[str], str]  # from a FASTA id to what the two files have in common
    table_key: Callable[[str], str] = str  # and from the assignments' id

    @property
    def files(self) -> tuple[str, ...]:
        return self.assignments, self.fasta, self.names, self.categories


def _gi(name: str) -> str:
    return name.partition("|")[2].partition("|")[0]


def _undotted(name: str) -> str:
    return name.replace(".", "_")


NCBI = "https://ftp.ncbi.nlm.nih.gov/pub/COG"
RELEASES = {
    "cog2014": CogRelease(
        "cog2003-2014.csv", "prot2003-2014.fa.gz", "cognames2003-2014.tab", "fun2003-2014.tab",
        None, f"{NCBI}/COG2014/data", _gi,
    ),
    "cog2020": CogRelease(
        "cog-20.cog.csv", "cog-20.fa.gz", "cog-20.def.tab", "fun-20.tab",
        "checksums.md5.txt", f"{NCBI}/COG2020/data", _undotted, _undotted,
    ),
    "cog2024": CogRelease(
        "cog-24.cog.csv", "COGorg24.faa.gz", "cog-24.def.tab", "cog-24.fun.tab",
        "checksums.md5", f"{NCBI}/COG2024/data", str,
    ),
}  # fmt: skip
