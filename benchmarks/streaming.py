"""Time and peak memory of the whole `famnet predict` command, as its input grows."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import parser, proteins, show, write_fasta


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--model", type=Path, required=True)
    args, rows = arguments.parse_args(), []
    table = proteins(args.data).query("split != 'train'")
    with tempfile.TemporaryDirectory() as folder:
        files = [
            write_fasta(Path(folder, f"{n}.faa"), table.sample(1000, random_state=n))
            for n in range(500)
        ]
        one = write_fasta(Path(folder, "one.faa"), table[:1])
        outputs = ["-o", f"{folder}/out.tsv", "--counts", f"{folder}/counts.tsv"]
        for inputs, count in ([one], 1), (files[:50], 50_000), (files, 500_000):
            command = [sys.executable, "-m", "famnet", "predict", args.model, *inputs, *outputs]
            start = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
            taken = time.perf_counter() - start
            if status:
                raise RuntimeError("famnet predict failed")
            sizes = {"files": len(inputs), "proteins": count}
            rows.append(
                sizes | {"s": taken, "per s": count / taken, "peak MB": usage.ru_maxrss / 1024}
            )
    show(rows)


if __name__ == "__main__":
    main()
