"""Multiple alignment of one family."""

import shutil
import subprocess
import warnings
from io import StringIO

from famnet.errors import FamnetError


def find_muscle() -> str:
    """MUSCLE 3.8's path. Version 5 has the same name, other options and another algorithm."""
    for program in filter(None, map(shutil.which, ("muscle3", "muscle"))):
        version = subprocess.run([program, "-version"], capture_output=True, text=True).stdout
        if "v3." in version:
            return program
    raise FamnetError(
        "aligner: muscle needs MUSCLE 3.8 on the PATH as muscle3 or muscle "
        "(Debian and Ubuntu: apt install muscle3)"
    )


def _muscle(sequences: list[str]) -> list[str]:
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    fasta = "".join(f">{number}\n{sequence}\n" for number, sequence in enumerate(sequences))
    command = [find_muscle(), "-quiet", "-seqtype", "protein"]
    done = subprocess.run(command, input=fasta, capture_output=True, text=True)
    if done.returncode:
        raise FamnetError(f"MUSCLE failed: {done.stderr.strip()}")
    rows = dict(SimpleFastaParser(StringIO(done.stdout)))
    return [rows[str(number)] for number in range(len(sequences))]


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
