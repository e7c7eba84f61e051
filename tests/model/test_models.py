"""Training, calibration and the model directory."""

import json
import shutil
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from conftest import RELEASED, TINY, fasta

import famnet
from famnet import FamnetError
from famnet.annotation.inputs import sampled
from famnet.datasets.user_files import read_files
from famnet.model import summary
from famnet.model.calibration import Curve
from famnet.model.training_set import TrainingSet
from famnet.sequences.cleaning import Record
from famnet.sequences.records import tables_of


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_same_seed_gives_the_same_model(small_files, tmp_path):
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        famnet.train(*small_files, out=tmp_path / name, seed=seed, **TINY)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")


def test_only_a_model_is_replaced_and_only_when_asked(small_files, tmp_path):
    out, options = tmp_path / "m", {"method": "deepfam", **TINY}
    famnet.train(*small_files, out=out, **options)
    with pytest.raises(FamnetError, match="already holds a model"):
        famnet.train(*small_files, out=out, **options)
    assert famnet.train(*small_files, out=out, force=True, seed=5, **options).info["seed"] == 5
    (out / "notes.txt").write_text("mine")
    before = contents(out)
    with pytest.raises(FamnetError, match=r"holds notes\.txt"):
        famnet.train(*small_files, out=out, force=True, **options)
    assert contents(out) == before and not list(tmp_path.glob(".*"))


def test_a_failed_save_leaves_no_model(small_files, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("pathlib.Path.write_bytes", full_disk)
    with pytest.raises(OSError, match="No space"):
        famnet.train(*small_files, out=tmp_path / "m", method="deepfam", **TINY)
    assert sorted(tmp_path.iterdir()) == sorted(small_files)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"epoch": 3}, "famnet.epoch: no such setting"),
        ({"epochs": 0}, "greater than or equal to 1"),
        ({"widths": [0]}, "widths must lie"),
        ({"method": "hmm"}, "no method 'hmm'"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_settings_are_refused(small_files, tmp_path, values, cause):
    with pytest.raises(FamnetError, match=cause):
        famnet.train(*small_files, out=tmp_path / "m", **values)


@pytest.mark.parametrize(
    "name", ["network.safetensors", "profiles.h3m", "families.json", "model.json"]
)
def test_a_damaged_model_is_refused(tmp_path, name):
    folder = shutil.copytree(RELEASED / "model-1", tmp_path / "m")
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    with pytest.raises(FamnetError, match=name):
        famnet.load(folder)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(FamnetError, match="upgrade famnet"):
        famnet.load(tmp_path)


@pytest.mark.parametrize("sizes", [(1,), (1, 1, 1), (45, 2, 1)])
def test_tiny_and_unequal_families(demo, queries, tmp_path, sizes):
    names = ["SerRS", "TrpRS", "HisRS"][: len(sizes)]
    for name, size in zip(names, sizes, strict=True):
        members = demo[demo.family == name][:size]
        (tmp_path / f"{name}.fa").write_text(fasta(zip(members.id, members.sequence, strict=True)))
    model = famnet.train(families=tmp_path, out=tmp_path / "m", epochs=40, filters=64, hidden=128)
    members = queries[queries.family.isin(names)]
    best = model.predict(members.sequence, min_confidence=0)
    assert ((best.family == members.family.tolist()) | (best.bits < 0)).all()  # or no hit at all
    assert (model.predict(members.sequence).status == "assigned").mean() > 0.5
    assert (model.predict(queries.sequence[queries.family == ""]).status == "unknown").all()
    assert "rough" in summary.as_text(summary.results(model.info))


def test_a_background_keeps_out_relatives_of_the_one_family(demo, queries, tmp_path):
    (tmp_path / "f").mkdir()
    for path, names in ("f/ValRS.fa", ["ValRS"]), ("background.fa", ["IleRS", "LeuRS", "ValRS"]):
        members = demo[demo.family.isin(names)].groupby("family").head(36)
        (tmp_path / path).write_text(
            fasta(zip(members.id, members.sequence.str[:300], strict=True))
        )
    options = {
        "families": tmp_path / "f",
        "method": "phmm",
        "background": tmp_path / "background.fa",
    }
    model = famnet.train(out=tmp_path / "m", **options)
    members = queries[queries.family.isin(["ValRS", "IleRS", "LeuRS"])]
    table = model.predict(members.sequence.str[:300])
    assert (table.status == "assigned").tolist() == (members.family == "ValRS").tolist()
    assert model.info["confidence"]["background"] == 72


def test_a_family_of_repeats_is_still_assigned(tmp_path, three):
    rng = np.random.default_rng(0)
    collagens = ["".join("GP" + rng.choice(list("PPAKE")) for _ in range(40)) for _ in range(13)]
    (tmp_path / "collagen.fa").write_text(fasta(enumerate(collagens[1:])))
    (tmp_path / "trp.fa").write_text(fasta({"trp": three["trp"]}))
    model = famnet.train(families=tmp_path, out=tmp_path / "m", method="phmm")
    assert model.predict([collagens[0], "P" * 120]).family.fillna("").tolist() == ["collagen", ""]


def test_no_validation_protein_has_a_twin_in_training(demo, tmp_path):
    twins = pd.concat([demo, demo[::2].assign(id=demo.id + "_twin")])
    (tmp_path / "a.faa").write_text(fasta(zip(twins.id, twins.sequence, strict=True)))
    twins[["id", "family"]].to_csv(tmp_path / "a.csv", index=False)
    data = TrainingSet.of(read_files(tmp_path / "a.faa", tmp_path / "a.csv"), 0)
    held, trained = (
        {data.sequences.text(r) for r in np.flatnonzero(m)} for m in (data.held_out, ~data.held_out)
    )
    assert len(held) > 100 and not held & trained


def test_a_curve_recovers_known_chances_and_never_falls():
    rng = np.random.default_rng(0)
    features = {"useful": rng.normal(size=20_000), "misleading": rng.normal(size=20_000)}
    chance = 1 / (1 + np.exp(-2 * features["useful"] + features["misleading"] / 9))
    knots = {name: np.linspace(-4, 4, 7) for name in features}
    curve = Curve.fit(features, rng.random(20_000) < chance, np.ones(20_000), knots)
    assert np.abs(curve(features) - chance).mean() < 0.02
    assert all((np.diff(term) >= 0).all() for _, term in curve.terms.values())


def test_the_summary_names_weak_and_confused_families():
    families = pd.DataFrame({"family": ["a", "b", "c"]})
    labels, called = np.array([0, 0, 1, 1, 1, 2]), np.array([0, 0, 0, 0, 1, -1])
    assert summary.validate(labels, called, np.array([0.9, 0.1, 0.9, 0.9, 0.9, 0]), families) == {
        "right": 3,
        "assigned_and_right": 2,
        "weak": [{"family": "b", "right": 1, "of": 3}, {"family": "c", "right": 0, "of": 1}],
        "confused": [{"family": "b", "called": "a", "times": 2}],
    }
    perfect = summary.validate(labels, labels, np.ones(6), families)
    assert perfect["weak"] == perfect["confused"] == []


def test_input_is_read_only_a_little_ahead(model):
    read = 0

    def endless():
        nonlocal read
        while True:
            read += 1
            yield Record("a", "MKVE")

    records = sampled([("sample", tables_of(endless()))])
    chunks = model.stream(records, model.options("fast", threads=2))
    written = sum(map(len, islice(chunks, 10)))
    chunks.close()
    assert read - written <= 7 * model.method.chunk_size("fast")
