"""Train on the GPU, and count the proteins on which the model's CPU and GPU calls agree."""

from common import dataset, parser, proteins, seconds, show

from famnet.annotation.annotator import Annotator
from famnet.model.training import train_model


def main() -> None:
    table = proteins(parser(__doc__).parse_args().data)
    queries, rows = table[table.split != "train"], []
    tested = (queries.split == "test").to_numpy()
    for method, modes in ("famnet", ["fast", "balanced"]), ("deepfam", ["fast"]):
        stored = train_model(dataset(table[table.split == "train"]), method, device="cuda")
        models = {device: Annotator(stored, device) for device in ("cpu", "cuda")}
        for mode in modes:
            row = {"method": f"{method} {mode}"}
            cpu, gpu = (
                m.predict(queries.sequence, mode=mode).family.fillna("") for m in models.values()
            )
            row["same call %"] = 100 * (cpu == gpu).mean()
            cpu, gpu = (
                m.predict(queries.sequence[tested], mode=mode, min_confidence=0).family.to_numpy()
                for m in models.values()
            )
            row["same best family, test %"] = 100 * (cpu == gpu).mean()
            row["accuracy %"] = 100 * (gpu == queries.family[tested].to_numpy()).mean()
            for device, model in models.items():
                taken = seconds(
                    lambda model=model, mode=mode: model.predict(queries.sequence, mode=mode)
                )
                row[f"{device}/s"] = len(queries) / taken
            rows.append(row)
    print(f"{len(queries):,} proteins, of which {tested.sum():,} are test proteins")
    show(rows)


if __name__ == "__main__":
    main()
