"""Train a network on the GPU, and compare its calls and its speed there and on the CPU."""

from functools import partial

import numpy as np
import pandas as pd
from common import demo_proteins, parser, proteins, seconds, show

from famnet.methods import METHODS
from famnet.methods.base import TrainingInput
from famnet.sequences.packed import Packed


def main() -> None:
    arguments = parser(__doc__, required=False)
    arguments.add_argument("--device", default="cuda")
    args, rows = arguments.parse_args(), []
    table = proteins(args.data).query("split != 'rare'") if args.data else demo_proteins(6000)
    labels, known = pd.factorize(table.family)[0], (table.split == "train").to_numpy()
    trained, tested = Packed.of(table.sequence[known]), Packed.of(table.sequence[~known])
    for name in "famnet", "deepfam", "convres", "blstm":
        method, settings = METHODS[name], METHODS[name].Settings(epochs=3)
        device = method.trusted_device(args.device, settings)
        arrays = method.fit(TrainingInput(trained, labels[known], settings, 0, device))
        cpu, other = (
            partial(method.open(arrays, settings, d).predict, tested) for d in ("cpu", device)
        )
        called = other().log_p.argmax(1)
        rows.append(
            {
                "network": name,
                "same call %": 100 * np.mean(called == cpu().log_p.argmax(1)),
                "accuracy %": 100 * np.mean(called == labels[~known]),
                "speed over the CPU's": seconds(cpu) / seconds(other),
            }
        )
    show(rows)


if __name__ == "__main__":
    main()
