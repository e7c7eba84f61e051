"""DeepFam's speed against its literal layers and, on a CPU, against DeepNOG's network."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
from common import demo_proteins, parser, proteins, seconds, show

from famnet.methods.deepfam import MotifSettings
from famnet.networks.examples import Examples
from famnet.networks.trainer import Trainer
from famnet.sequences.packed import Packed
from famnet.support.devices import torch_threads
from famnet.support.threads import ordered_map

FAMILIES = 1074  # as in COG-500; speed does not depend on what the labels are


def network(settings: MotifSettings, sequences: Packed) -> torch.nn.Module:
    frequencies = np.bincount(sequences.codes, minlength=24) / len(sequences.codes)
    return settings.network(FAMILIES, frequencies)


def training_rate(
    settings: MotifSettings, sequences: Packed, count: int, device: torch.device
) -> float:
    """Through the real loop, so that making and moving batches counts."""
    labels = np.random.default_rng(0).integers(FAMILIES, size=count)
    examples = Examples(sequences.take(np.arange(count)), labels, FAMILIES)
    trainer = Trainer(network(settings, sequences), settings, device)
    return count * settings.epochs / seconds(lambda: trainer.fit(examples, 0), 3)


def prediction_rate(
    settings: MotifSettings,
    sequences: Packed,
    count: int,
    size: int,
    device: torch.device,
    threads: int,
) -> float:
    """Threads take whole batches, as in `famnet predict`. The batches are already on the device."""
    model = network(settings, sequences).to(device).eval()
    read = model.inference(size) if settings.literal else model.inference()
    parts = [sequences.take(rows) for rows in np.arange(count).reshape(-1, size)]
    batches = [[torch.from_numpy(a).to(device) for a in (p.codes, p.offsets)] for p in parts]

    def work() -> None:
        # A new thread would make cuDNN choose its algorithms again.
        mapped = map if device.type == "cuda" else partial(ordered_map, threads=threads)
        list(mapped(lambda batch: read(*batch)[1].argmax(1).cpu(), batches))

    with torch_threads(1):
        return count / seconds(work, 5)


def deepnog_rate(sequences: Packed, threads: int) -> tuple[float, int]:
    """Its network alone on proteins sorted by length, at its best batch size."""
    from deepnog.models.deepnog import DeepNOG

    shape = {"encoding_dim": 10, "kernel_size": range(8, 37, 4), "n_filters": 150, "dropout": 0.3}
    model = DeepNOG(shape | {"n_classes": FAMILIES, "pooling_layer_type": "max"}).eval()
    lengths, rates = np.sort(np.maximum(sequences.lengths[:768], 36)), []
    for size in 1, 4, 16, 64:
        batches = [torch.randint(1, 21, (size, batch.max())) for batch in lengths.reshape(-1, size)]
        with torch_threads(1):
            work = ordered_map(torch.no_grad()(model), batches, threads)
            rates.append((len(lengths) / seconds(lambda work=work: list(work)), size))
    return max(rates)


def main() -> None:
    arguments = parser(__doc__, required=False)
    arguments.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    args = arguments.parse_args()
    device, gpu = torch.device(args.device), args.device == "cuda"
    table = proteins(args.data).query("split != 'rare'") if args.data else demo_proteins(20_000)
    sequences = Packed.of(table.sequence.sample(frac=1, random_state=0))
    torch.backends.cudnn.benchmark = True
    fast = MotifSettings(epochs=3 if gpu else 1)
    literal = replace(fast, literal=True, epochs=1)
    hardware = torch.cuda.get_device_name() if gpu else "CPU"
    print(f"{hardware}; mean length {sequences.lengths.mean():.0f}")

    rows = []
    for threads in [1] if gpu else [1, 2]:

        def compare(
            task: str, ours: float, name: str, theirs: float, threads: int = threads
        ) -> None:
            rates = {"ours/s": ours, "baseline": name, "baseline/s": theirs, "ratio": ours / theirs}
            rows.append({"task": task, "threads": threads, **rates})

        with torch_threads(threads):
            ours = training_rate(fast, sequences, 19_000 if gpu else 4000, device)
            compare(
                "train",
                ours,
                "literal",
                training_rate(literal, sequences, 9000 if gpu else 100, device),
            )
        ours = prediction_rate(fast, sequences, 16384, 8192 if gpu else 256, device, threads)
        for size in [2048] if gpu else [4, 8, 100]:
            theirs = prediction_rate(
                literal, sequences, 16384 if gpu else 200, size, device, threads
            )
            compare("predict", ours, f"literal, batch {size}", theirs)
        if not gpu:
            rate, size = deepnog_rate(sequences, threads)
            compare("predict", ours, f"DeepNOG, batch {size}", rate)
    show(rows)


if __name__ == "__main__":
    main()
