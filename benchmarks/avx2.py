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
from famnet.model.model import Model
from famnet.model.store import StoredModel
from famnet.search.matches import no_matches
from famnet.sequences.packed import Packed

AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2,+sse4.2"}


def rates(data: Path, folder: Path) -> dict[str, float]:
    """Proteins, or pairs of protein and profile, per second on one core."""
    torch.set_num_threads(1)
    sequences = Packed.of(proteins(data).sequence.sample(2000, random_state=0))
    batch = tuple(map(torch.from_numpy, (sequences.codes, sequences.offsets)))
    rows = np.arange(2000)
    library, pairs = Model(StoredModel.load(folder), "cpu").profiles, no_matches(len(rows))
    pairs["family"], pooled = rows % min(len(library), 50), np.ones((2000, 2048), np.float32)
    work = {
        "Viterbi": lambda: library.score(sequences, rows, pairs),
        "ungapped": lambda: library.ungapped(sequences, rows, pairs["family"][:, None]),
        "rounding to int8": lambda: dense_int8._round_rows(pooled),
    }
    for name, widths, count in ("famnet", (8, 12, 16, 20), 512), ("deepfam", range(8, 37, 4), 250):
        filters = scan_cpu.Scanner(torch.randn(sum(widths), 24, count), tuple(widths))
        best, where = filters.scan(*batch, True)
        work[f"scan, {name}"] = lambda subset=filters: subset.scan(*batch, False)
        work[f"scan to train, {name}"] = lambda subset=filters: subset.scan(*batch, True)
        work[f"gradient, {name}"] = lambda subset=filters, at=(best, where): subset.gradient(
            *at, *batch
        )
    in_bytes = scan_cpu.Scanner(torch.randn(56, 24, 512) / 20, (8, 12, 16, 20), torch.zeros(4, 512))
    work["scan in bytes, famnet"] = lambda: in_bytes.scan(*batch, False)
    return {name: len(rows) / seconds(subset, 5) for name, subset in work.items()}


def compare(data: Path, model: Path) -> list[dict]:
    command = sys.executable, __file__, "--data", data, "--model", model, "--alone"
    cache = {"NUMBA_CACHE_DIR": f"{tempfile.gettempdir()}/famnet-avx2"}
    subset, avx2 = (json.loads(run(*command, env=os.environ | more)) for more in ({}, AVX2 | cache))
    return [
        {"kernel": k, "per s": subset[k], "with AVX2": avx2[k], "share": avx2[k] / subset[k]}
        for k in subset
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
