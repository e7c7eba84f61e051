"""Each public database's reader, by the source's name."""

from pathlib import Path

from famnet.sources.cog import read_cog
from famnet.sources.gds import read_gds
from famnet.sources.releases import FILES, RELEASES
from famnet.sources.scop import read_astral, read_benchmark
from famnet.sources.tables import Dataset

_READERS = {"gds": read_gds, "astral175": read_astral, "scop167": read_benchmark}


def read_database(source: str, downloads: Path) -> Dataset:
    if source in RELEASES:
        return read_cog(RELEASES[source], downloads)
    return _READERS[source](downloads / FILES[source].file)
