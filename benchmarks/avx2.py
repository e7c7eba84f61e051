"""Each CPU kernel with AVX2 alone, beside its speed with all that this CPU has."""

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from common import parser, proteins, run, seconds, show

from famnet.kernels import dense_int8, scan_cpu
from famnet.model.store import StoredModel
from famnet.search.domains import viterbi_domains
from famnet.search.engine import screen_for
from famnet.search.screen import Targets
from famnet.sequences.packed import Packed

AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2,+sse4.2",
    "NUMBA_CACHE_DIR": f"{tempfile.gettempdir()}/famnet-avx2",
}


def rates(data: Path, folder: Path) -> dict[str, float]:
    """Proteins, or pairs of protein and profile, per second on one core."""
    torch.set_num_threads(1)
    sequences = Packed.of(proteins(data).sequence.sample(2000, random_state=0))
    batch = tuple(map(torch.from_numpy, (sequences.codes, sequences.offsets)))
    rows = np.arange(2000)
    library, pooled = (
        StoredModel.load(folder).components().library,
        np.ones((2000, 2048), np.float32),
    )
    screen, targets = screen_for(library, 0, 1), Targets(sequences)
    work = {
        "Viterbi": lambda: viterbi_domains(library, sequences, rows % min(len(library), 50), rows),
        "screens": lambda: screen.aligned_pairs(screen.blocks[0], targets),
        "rounding to int8": lambda: dense_int8._round_rows(pooled),
    }
    for name, widths, count in ("famnet", (8, 12, 16, 20), 512), ("deepfam", range(8, 37, 4), 250):
        filters = scan_cpu.Scanner(torch.randn(sum(widths), 24, count), tuple(widths))
        best, where = filters.scan(*batch, True)
        work[f"scan, {name}"] = lambda scanner=filters: scanner.scan(*batch, False)
        work[f"scan to train, {name}"] = lambda scanner=filters: scanner.scan(*batch, True)
        work[f"gradient, {name}"] = lambda scanner=filters, at=(best, where): scanner.gradient(
            *at, *batch
        )
    in_bytes = scan_cpu.Scanner(torch.randn(56, 24, 512) / 20, (8, 12, 16, 20), torch.zeros(4, 512))
    work["scan in bytes, famnet"] = lambda: in_bytes.scan(*batch, False)
    return {name: len(rows) / seconds(step, 5) for name, step in work.items()}


def compare(data: Path, model: Path) -> list[dict]:
    command = sys.executable, __file__, "--data", data, "--model", model, "--alone"
    widest, avx2 = (json.loads(run(*command, env=os.environ | more)) for more in ({}, AVX2))
    return [
        {"kernel": k, "per s": widest[k], "with AVX2": avx2[k], "share": avx2[k] / widest[k]}
        for k in widest
    ]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--model", type=Path, required=True, help="one that has profiles")
    arguments.add_argument(
        "--alone", action="store_true", help="print this process's rates as JSON"
    )
    args = arguments.parse_args()
    if args.alone:
        print(json.dumps(rates(args.data, args.model)))
    else:
        show(compare(args.data, args.model))
