"""From a genome's DNA to GFF3 and a summary page, beside pyrodigal and then `predict`."""

import os
import sys
from pathlib import Path

from common import parser, show
from workbench import FAMNET, command


def main() -> None:
    arguments = parser(__doc__, required=False)
    arguments.add_argument("--genome", type=Path, required=True, help="FASTA, not compressed")
    arguments.add_argument("--model", required=True)
    arguments.add_argument("--work", type=Path, required=True)
    args = arguments.parse_args()
    work, predict = args.work, (*FAMNET, "predict", args.model)
    (work / "genomes").mkdir(parents=True, exist_ok=True)
    outputs = "--genes", "genome", "-o", work / "a.gff3", "--summary", work / "a.html"
    pyrodigal = sys.executable, "-m", "pyrodigal", "-i", args.genome, "-o", os.devnull
    commands = {
        "pyrodigal": (*pyrodigal, "-a", work / "proteins.faa"),
        "predict on its proteins": (*predict, work / "proteins.faa", "-o", work / "a.tsv"),
        "one command": (*predict, args.genome, *outputs),
    }
    rows = [{"work": name, **command(*words, repeats=5)} for name, words in commands.items()]
    for count in 10, 100:
        for number in range(count):
            (link := work / "genomes" / f"{number}.fna").unlink(missing_ok=True)
            link.symlink_to(args.genome.resolve())
        inputs = (work / "genomes" / f"{number}.fna" for number in range(count))
        rows.append({"work": f"{count} genomes", **command(*predict, *inputs, *outputs)})
    show(rows)


if __name__ == "__main__":
    main()
