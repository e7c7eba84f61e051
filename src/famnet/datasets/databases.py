"""Each public database's reader, by the source's name."""

from pathlib import Path

from famnet.datasets.cog import read_cog
from famnet.datasets.dataset import Dataset
from famnet.datasets.gds import read_gds
from famnet.datasets.releases import FILES, RELEASES
from famnet.datasets.scop import read_astral, read_benchmark

_READERS = {"gds": read_gds, "astral175": read_astral, "scop167": read_benchmark}


def read_database(source: str, downloads: Path) -> Dataset:
    """Read a source from the folder of its downloads."""
    if source in RELEASES:
        return read_cog(RELEASES[source], downloads)
    return _READERS[source](downloads / FILES[source].file)
