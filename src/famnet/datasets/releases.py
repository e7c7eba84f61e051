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
        """The files that a dataset is read from."""
        return self.assignments, self.fasta, self.names, self.categories


class SingleFile(NamedTuple):
    """A source that is one file."""

    file: str
    upstream: str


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

GITHUB = "https://raw.githubusercontent.com"
FILES = {
    "gds": SingleFile("gds_dataset.zip", "https://www.cs.kent.ac.uk/projects/biasprofs/files"),
    "scop167": SingleFile(
        "SCOP167-superfamily.tar.bz2",
        "http://www.bioinf.jku.at/software/LSTM_protein/jLSTM_protein/datasets",
    ),
    "astral175": SingleFile(
        "astral-scopdom-seqres-gd-sel-gs-bib-95-1.75.fa",
        "https://scop.berkeley.edu/downloads/scopseq-1.75",
    ),
    "protvec": SingleFile(
        "protVec_100d_3grams.csv",
        f"{GITHUB}/ehsanasgari/Deep-Proteomics/359e15cb6165c96ee0c8b81741dcb3532297339b",
    ),
    "prosite": SingleFile("prosite_alignments.tar.gz", "https://ftp.expasy.org/databases/prosite"),
}
SECOND_ADDRESSES = {
    "scop167": f"{GITHUB}/jcilwz/RemoteHomology/dd8dfce86f777f05dba380932f1b1846892235d7/program"
}
# NCBI lists no checksums for COG 2014: these MD5s are those that anvi'o checks.
# SCOP's is the git blob at its second address.
PINNED = {
    "cog2003-2014.csv": "519694be6fe2394797e9f23bdfe06316",
    "prot2003-2014.fa.gz": "1a7affeeff04fe1347323c6777d4fe53",
    "cognames2003-2014.tab": "e7de08419101ee106d8a33df5636215a",
    "fun2003-2014.tab": "7e992f9ffb4165c25f17bdb6d67fe571",
    "SCOP167-superfamily.tar.bz2": "c30eb188c62320eed56e47a534378655d7f60730",
    "protVec_100d_3grams.csv": "f84c463f39856c199d0e52f26cfcfabd1c7ac2ac2527bed3176e4d215fbab8ad",
}
DATABASES = *RELEASES, "gds", "scop167", "astral175"  # the sources that datasets are made of
BENCHMARK = "scop167"


def upstream_of(source: str) -> str:
    """The address of the folder in which a source is published."""
    return (RELEASES[source] if source in RELEASES else FILES[source]).upstream


def files_of(source: str) -> tuple[str, ...]:
    """The names of a source's files."""
    return RELEASES[source].files if source in RELEASES else (FILES[source].file,)


class LibraryRelease(NamedTuple):
    """A published HMM library. `version` is a file that names the release, if there is one."""

    upstream: str
    licence: str
    profiles: str
    thresholds: str | None = None
    clans: str | None = None
    checksums: str | None = None
    version: str | None = None

    @property
    def files(self) -> tuple[str, ...]:
        """The files that a search needs."""
        return tuple(filter(None, [self.profiles, self.thresholds, self.clans]))


LIBRARIES = {
    "pfam": LibraryRelease(
        "https://ftp.ebi.ac.uk/pub/databases/Pfam/current_release",
        "CC0",
        "Pfam-A.hmm.gz",
        clans="Pfam-A.hmm.dat.gz",
        checksums="md5_checksums",
        version="Pfam.version.gz",
    ),
    "kofam": LibraryRelease(
        "https://www.genome.jp/ftp/db/kofam",
        "none stated: ask KEGG before you pass it on",
        "profiles.tar.gz",
        thresholds="ko_list.gz",
    ),
    "ncbifam": LibraryRelease(
        "https://ftp.ncbi.nlm.nih.gov/hmm/current",
        "CC BY-SA 4.0 for the TIGRFAMs in it; none stated for the rest",
        "hmm_PGAP.LIB",
    ),
}
