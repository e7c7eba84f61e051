"""Multiple alignment of one family."""

import shutil
import warnings
from io import StringIO

from famnet.sequences.fasta import fasta_lines, parse_entries
from famnet.support.errors import FamnetError
from famnet.support.programs import run_program


def find_muscle() -> str:
    """MUSCLE 3.8's path. Version 5 has the same name, other options and another algorithm."""
    for program in filter(None, map(shutil.which, ("muscle3", "muscle"))):
        if "v3." in run_program(program, "-version"):
            return program
    raise FamnetError(
        "aligner: muscle needs MUSCLE 3.8 on the PATH as muscle3 or muscle "
        "(Debian and Ubuntu: apt install muscle3)"
    )


def _muscle(sequences: list[str]) -> list[str]:
    fasta = "".join(fasta_lines(enumerate(sequences)))
    output = run_program(find_muscle(), "-quiet", "-seqtype", "protein", stdin=fasta)
    rows = {
        int(entry.id): entry.text for entry in parse_entries(StringIO(output), "MUSCLE's output")
    }
    return ["".join(rows[number].split()) for number in range(len(sequences))]


def _kalign(sequences: list[str]) -> list[str]:
    import kalign

    with warnings.catch_warnings(action="ignore"):  # of short sequences, or ones that look like DNA
        return kalign.align(sequences, seq_type="protein")


def align(sequences: list[str], aligner: str) -> list[str]:
    """The aligned rows, in the order given."""
    if len(sequences) == 1:
        return sequences
    sequences = [sequence.replace("J", "X") for sequence in sequences]  # neither aligner knows J
    return _muscle(sequences) if aligner == "muscle" else _kalign(sequences)
