"""MEME: its minimal motif format, its results, and the program itself."""

import re
import shutil
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import Element, fromstring

import numpy as np

from famnet.motifs.matrix import Motif
from famnet.sequences.alphabet import BACKGROUND, RESIDUES
from famnet.sequences.fasta import write_fasta
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath
from famnet.support.programs import run_program
from famnet.support.text import open_text

FLAGS = "-protein", "-nmotifs", "30", "-minw", "8", "-maxw", "36"  # the DeepFam paper's
OUTPUT_FLAGS = "-text", "-nostatus"
_MATRIX = re.compile(
    r"^\s*letter-probability matrix:(.*)\n([\d\s.eE+-]*?)(?=^\s*(?:[^\d\s.]|\Z))", re.M
)


def minimal_format(motifs: list[Motif]) -> str:
    """For Tomtom and FIMO."""
    background = " ".join(f"{r} {share:.5f}" for r, share in zip(RESIDUES, BACKGROUND, strict=True))
    parts = [
        "MEME version 4",
        f"ALPHABET= {RESIDUES}",
        f"Background letter frequencies\n{background}",
    ]
    for motif in motifs:
        size = f"alength= {len(RESIDUES)} w= {len(motif.frequencies)} nsites= {motif.sites} E= 0"
        rows = (" ".join(f"{share:.6f}" for share in row) for row in motif.frequencies)
        title = f"MOTIF {motif.name} {motif.consensus}\nletter-probability matrix: {size}"
        parts.append("\n".join([title, *rows]))
    return "\n\n".join(parts) + "\n"


def _from_text(text: str) -> list[tuple[np.ndarray, float]]:
    found = []
    for header, body in _MATRIX.findall(text + "\n"):
        sites = re.search(r"nsites=\s*([\d.]+)", header)
        found.append((np.loadtxt(StringIO(body), ndmin=2), float(sites[1]) if sites else 20))
    return found


def _from_xml(text: str) -> list[tuple[np.ndarray, float]]:
    def matrix(motif: Element) -> np.ndarray:
        columns = motif.iterfind("probabilities/alphabet_matrix/alphabet_array")
        return np.array(
            [[float(value.text or "") for value in column] for column in columns], ndmin=2
        )

    return [
        (matrix(motif), float(motif.attrib["sites"])) for motif in fromstring(text).iter("motif")
    ]


def parse_meme(text: str, name: str) -> list[Motif]:
    """meme.txt, meme.xml, or the minimal format."""
    try:
        found = _from_xml(text) if text.startswith("<?xml") else _from_text(text)
    except (ValueError, SyntaxError, KeyError, TypeError) as error:
        raise FamnetError(f"cannot read the motifs in {name}: {error}") from None
    if not found:
        raise FamnetError(f"{name} holds no MEME motif; give meme.txt or meme.xml")
    if any(matrix.shape[1] != len(RESIDUES) for matrix, _ in found):
        raise FamnetError(f"the motifs in {name} are not of proteins")
    return [Motif(f"MEME-{k}", m, max(1, round(sites))) for k, (m, sites) in enumerate(found, 1)]


def read_meme(path: StrPath) -> list[Motif]:
    """The motifs in one of MEME's result files."""
    with open_text(path) as file:
        return parse_meme(file.read().lstrip(), str(path))


def run_meme(sequences: list[str]) -> list[Motif] | None:
    """None if MEME is not on the PATH, or there is too little to give it."""
    sequences = [sequence for sequence in sequences if len(sequence) >= 8]
    if not (program := shutil.which("meme")) or len(sequences) < 2:
        return None
    with TemporaryDirectory(prefix="famnet-") as folder:
        write_fasta(Path(folder, "in.faa"), enumerate(sequences))
        output = run_program(program, "in.faa", *FLAGS, *OUTPUT_FLAGS, folder=Path(folder))
    return parse_meme(output, "MEME's output")
