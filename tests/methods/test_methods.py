"""The baselines and the other paper's networks, behind the one interface."""

import json
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from conftest import TINY, devices, each, fasta, needs_diamond, needs_esm
from hypothesis import given
from hypothesis import strategies as st
from mirrors import write_protvec
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

import famnet
from famnet import FamnetError
from famnet.datasets.tasks import Task
from famnet.evaluation.roc import roc
from famnet.evaluation.task_scores import run_tasks
from famnet.methods import METHODS
from famnet.methods.base import TrainingInput
from famnet.networks import convres, linear
from famnet.networks.examples import Emitter
from famnet.networks.restoring import restored
from famnet.sequences import properties
from famnet.sequences.alphabet import LETTERS, RESIDUES
from famnet.sequences.packed import Packed

ESM = "facebook/esm2_t6_8M_UR50D"
DEVICES = devices()
QUICK = {
    "kmer_lr": {"epochs": 30, "batch_size": 8},
    "protvec_lr": {"epochs": 60},
    "convres": {"epochs": 6, "length": 48, "batch_size": 16},
    "blstm": {"epochs": 12, "length": 48, "cells": 16, "batch_size": 16, "learning_rate": 0.01},
    "esm": {"model": ESM, "epochs": 30},
    "deepfam": TINY | {"epochs": 30, "learning_rate": 0.01},
    "famnet": TINY | {"epochs": 10},
    "phmm": {},
    "best_hit": {},
}


def relatives(count, families, seed):
    """Members of families of 48 residues, a tenth of them changed."""
    letters, rng = np.array(list(RESIDUES)), np.random.default_rng(seed)
    labels = np.arange(count) % families
    codes = np.random.default_rng(0).integers(20, size=(families, 48))[labels]
    codes = np.where(rng.random(codes.shape) < 0.1, rng.integers(20, size=codes.shape), codes)
    return list(map("".join, letters[codes])), labels


def quick(method, tmp_path):
    if method != "protvec_lr":
        return QUICK[method]
    write_protvec(tmp_path / "vectors.csv")
    return QUICK[method] | {"vectors": str(tmp_path / "vectors.csv")}


@pytest.mark.parametrize("device", DEVICES)
@each("kmer_lr", "protvec_lr", "convres", "blstm", "esm", "best_hit")
def test_each_method_trains_and_predicts(method, device, tmp_path, monkeypatch):
    monkeypatch.setattr("famnet.model.calibration_set.CASES", 100)
    monkeypatch.setattr("famnet.model.calibration_set.DECOYS", 100)
    texts, labels = relatives(120, 3, 1)
    (tmp_path / "a.faa").write_text(fasta(enumerate(texts)))
    (tmp_path / "a.tsv").write_text("".join(f"{k}\tf{label}\n" for k, label in enumerate(labels)))
    files = tmp_path / "a.faa", tmp_path / "a.tsv"
    famnet.train(
        *files, out=tmp_path / "m", method=method, device=device, **quick(method, tmp_path)
    )
    (tmp_path / "vectors.csv").unlink(missing_ok=True)  # a model needs nothing beside it
    model, (texts, labels) = famnet.load(tmp_path / "m", device), relatives(30, 3, 2)
    table = model.predict([*texts, "M", "", "MKV" * 400], min_confidence=0)
    assert (table.family[:30] == [f"f{label}" for label in labels]).mean() >= 0.9
    on_cpu = famnet.load(tmp_path / "m", "cpu").predict(texts, min_confidence=0)
    assert (on_cpu.family == table.family[:30]).mean() >= 0.95
    assert table.status[31] == "invalid" and table.confidence[[30, 32]].between(0, 0.5).all()
    assert model.predict(texts[7], min_confidence=0).confidence[0] == pytest.approx(
        table.confidence[7], abs=0.05
    )


def task_input(method, tmp_path, device="cpu"):
    """One training protein in twenty is positive."""
    texts, labels = relatives(240, 20, 1)
    kind, sequences = METHODS[method], Packed.of(texts)
    settings = kind.Settings(**quick(method, tmp_path))
    embeddings = kind.embed(sequences, settings, device) if "embed" in kind.stages else None
    training = TrainingInput(
        sequences, labels, settings, 0, device, embeddings=embeddings, groups=labels
    )
    train, test = np.arange(160), np.arange(160, 240)
    return training, [Task(f"t/{k}", train, labels[train] == k, test) for k in range(2)]


@pytest.mark.parametrize("device", DEVICES)
@each(*QUICK)
def test_each_method_ranks_rare_positives_first(method, device, tmp_path):
    if "profiles" in METHODS[method].stages:
        pytest.importorskip("pyhmmer")
    training, tasks = task_input(method, tmp_path, device)
    [(task, scores)] = METHODS[method].score_tasks(training, tasks[:1])
    assert roc(training.labels[task.test] == 0, scores) > 0.9


@pytest.mark.parametrize("device", DEVICES)
def test_tasks_that_train_together_learn_what_they_would_alone(device, tmp_path):
    training, tasks = task_input("convres", tmp_path, device)
    training = replace(training, settings=replace(training.settings, epochs=1))
    kind = METHODS["convres"]
    together, alone = (list(kind.score_tasks(training, own))[-1][1] for own in (tasks, tasks[1:]))
    assert (
        np.array_equal(together, alone)
        if device == "cpu"
        else np.corrcoef(together, alone)[0, 1] > 0.9
    )


def test_famnet_emits_positives_in_a_task(tmp_path, monkeypatch):
    drawn, emit = [], Emitter.emit
    monkeypatch.setattr(Emitter, "emit", lambda *given: drawn.extend(given[1]) or emit(*given))
    training, tasks = task_input("famnet", tmp_path)
    list(METHODS["famnet"].score_tasks(training, tasks[:1]))
    assert set(drawn) == {0} and len(drawn) == pytest.approx(10 * 256 / 4, rel=0.2)


def test_a_restored_convres_keeps_its_channels_last():
    def build():
        return convres.ConvRes((3,), 4, 16, 2)

    arrays = {f"network.{k}": t.contiguous().numpy() for k, t in build().state_dict().items()}
    weight = restored(build, arrays, "cpu").body[1][0].weight
    assert weight.is_contiguous(memory_format=torch.channels_last) and not weight.is_contiguous()
    assert (weight.numpy() == arrays["network.body.1.0.weight"]).all()


def test_finished_tasks_are_kept_unless_the_settings_change(tmp_path):
    (training, tasks), kind, kept = task_input("phmm", tmp_path), METHODS["phmm"], tmp_path / "kept"
    first = run_tasks(kind, training, tasks[:1], 1, kept)
    both = run_tasks(kind, training, tasks, 1, kept)
    pd.testing.assert_frame_equal(both[: len(first)], first)  # its seconds too
    other = run_tasks(
        kind, replace(training, settings=kind.Settings(max_aligned=2)), tasks[:1], 1, kept
    )
    assert len(both) == 160 and not other.score.equals(first.score)


@given(st.lists(st.text("ACX", max_size=12), min_size=1), st.integers(1, 4))
def test_word_counts_equal_scikit_learns(texts, k):
    sequences, identity = Packed.of(texts), torch.eye(3**k)
    found = linear.words(torch.tensor(sequences.codes), torch.tensor(sequences.offsets), k, 3)
    names = ["".join("ACX"[digit] for digit in np.unravel_index(n, (3,) * k)) for n in range(3**k)]
    counter = CountVectorizer(
        analyzer="char", ngram_range=(k, k), lowercase=False, vocabulary=names
    )
    assert np.array_equal(linear.word_sums(identity, *found), counter.transform(texts).toarray())


def test_kmer_regression_converges_to_scikit_learns_optimum(demo):
    texts, labels = demo.sequence.str[:60].tolist(), pd.factorize(demo.family)[0]
    kind = METHODS["kmer_lr"]
    settings = kind.Settings(k=1, l2=0.01, label_smoothing=0, epochs=150, learning_rate=0.05)
    classifier = kind.open(
        kind.fit(TrainingInput(Packed.of(texts), labels, settings, 0)), settings, "cpu"
    )
    counts = [[text.count(residue) for residue in RESIDUES] for text in texts]
    optimum = LogisticRegression(C=1 / (2 * 0.01 * len(texts)), max_iter=5000).fit(counts, labels)
    assert (
        np.abs(
            np.exp(classifier.predict(Packed.of(texts)).log_p) - optimum.predict_proba(counts)
        ).mean()
        < 0.005
    )


def test_properties_are_standardised_and_x_is_their_mean():
    rows = dict(zip(LETTERS, properties.standardised(), strict=True))
    residues = np.stack([rows[letter] for letter in RESIDUES])
    np.testing.assert_allclose([residues.mean(0), residues.std(0)], [[0] * 12, [1] * 12], atol=1e-5)
    assert not rows["X"].any() and RESIDUES[residues[:, 2].argmax()] == "I"  # the most hydropathic


def test_inception_equals_its_banks_side_by_side_and_the_rest_is_resnet_18():
    widths, x = (1, 3, 5, 9, 15, 21), torch.randn(2, 12, 1, 30)
    network = convres.ConvRes(widths, 4, 400, 2)
    block = network.body[0]
    banks = [
        torch.conv1d(x[:, :, 0], weight[:, :, 0, 10 - width // 2 : 11 + width // 2], padding="same")
        for width, weight in zip(widths, block.weight.split(4), strict=True)
    ]
    torch.testing.assert_close(block(x)[:, :, 0], torch.cat(banks, 1).relu())
    layers = [own for own in network.modules() if isinstance(own, torch.nn.Conv2d)]
    channels = [own.out_channels for own in layers if own.kernel_size[1] > 1]
    assert channels == [64] * 5 + [128] * 4 + [256] * 4 + [512] * 4
    assert network.body(torch.zeros(2, 12, 1, 400)).shape == (2, 512, 1, 13)


@needs_esm
@pytest.mark.parametrize(
    ("name", "layers"), [(ESM, (2, 3, 4)), ("facebook/esm2_t12_35M_UR50D", (4, 6, 8))]
)
def test_embeddings_equal_those_of_transformers(three, name, layers):
    from transformers import AutoTokenizer, EsmModel

    texts = [three["trp"][:70], "MBXZ", three["his"][:75]]
    tokens, model = AutoTokenizer.from_pretrained(name), EsmModel.from_pretrained(name)
    vectors = METHODS["esm"].embed(Packed.of(texts), METHODS["esm"].Settings(model=name), "cpu")
    for text, ours in zip(texts, vectors, strict=True):
        with torch.no_grad():
            states = model(
                **tokens(text, return_tensors="pt"), output_hidden_states=True
            ).hidden_states
        theirs = torch.cat([states[layer][0, 1:-1].mean(0) for layer in layers]).numpy()
        assert np.linalg.norm(ours - theirs) < 0.05 * np.linalg.norm(theirs)


@needs_esm
def test_a_head_refuses_another_encoder():
    kind = METHODS["esm"]
    with pytest.raises(FamnetError, match="is not the ESM-2 that this model was trained on"):
        kind.open({"probe": np.ones((1, 640))}, kind.Settings(model=ESM), "cpu")


@needs_diamond
def test_best_hit_is_diamonds_own(small_files, demo, tmp_path, monkeypatch):
    monkeypatch.setattr("famnet.model.calibration_set.DECOYS", 100)
    model = famnet.train(*small_files, out=tmp_path / "m", method="best_hit", sensitivity="default")
    others = demo.groupby("family").tail(8)
    (tmp_path / "q.faa").write_text(fasta(zip(others.id, others.sequence, strict=True)))
    command = [
        "diamond",
        "blastp",
        "-d",
        small_files[0],
        "-q",
        tmp_path / "q.faa",
        "-k",
        "1",
        "--quiet",
    ]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    family = dict(zip(demo.id, demo.family, strict=True))
    theirs = {cells[0]: (family[cells[1]], float(cells[11])) for cells in map(str.split, lines)}
    ours = model.predict(tmp_path / "q.faa", min_confidence=0).dropna(subset="family")
    assert len(theirs) > 15 and {r.id: (r.family, r.bits) for r in ours.itertuples()} == theirs
    assert json.loads((tmp_path / "m/model.json").read_text())["validation"]["proteins"] == 4
