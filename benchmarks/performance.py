"""The tables of docs/performance.md: whole commands beside their peers and limits."""

import sys
from pathlib import Path

import avx2
from common import parser, show
from each_method import methods, methods_5000, rules
from reach import deepnog, many_families, members, profiles_alone, reach
from sizes import gpu, limits, sizes, start
from workbench import Rows, Workbench


def kernels(bench: Workbench) -> Rows:
    yield from avx2.compare(bench.data, bench.model)


def main() -> None:
    everything = reach, members, many_families, profiles_alone, deepnog, start, sizes, limits, gpu
    parts = {part.__name__: part for part in (*everything, methods, methods_5000, rules, kernels)}
    arguments = parser(__doc__)
    arguments.add_argument("--work", type=Path, required=True, help="keeps the trained models")
    arguments.add_argument("--vectors", type=Path, required=True, help="protVec_100d_3grams.csv")
    arguments.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    args = arguments.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    bench = Workbench(args.data, args.work.resolve(), args.vectors.resolve())
    for name in args.parts:
        rows = []
        for row in parts[name](bench):
            print(row, file=sys.stderr, flush=True)  # a later failure loses nothing
            rows.append(row)
        show(rows)


if __name__ == "__main__":
    main()
