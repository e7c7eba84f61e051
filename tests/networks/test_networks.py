"""Layers, training and prediction, on each device that is at hand."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from conftest import devices

from famnet.methods.deepfam import MotifSettings
from famnet.methods.famnet import FamnetSettings
from famnet.networks import classifier, deepfam, fitting
from famnet.networks.examples import Emitter, Examples
from famnet.sequences import alphabet
from famnet.sequences.packed import Packed
from famnet.support.devices import torch_threads

DEVICES = devices()
SMALL = MotifSettings(widths=(5, 8), filters=24, hidden=48, epochs=25, batch_size=30, length=80)
SMALL = replace(SMALL, learning_rate=0.01)
MOTIFS = "WHCMW", "FYQNP", "KDEKR"


def noise(rng, length):
    return "".join(rng.choice(list(alphabet.RESIDUES), length))


def planted(count, seed):
    rng = np.random.default_rng(seed)
    labels = np.arange(count) % len(MOTIFS)
    texts = [
        noise(rng, rng.integers(30)) + MOTIFS[k] + noise(rng, rng.integers(9, 30)) for k in labels
    ]
    return Examples(Packed.of(texts), labels, len(MOTIFS))


def tensors(sequences):
    return torch.from_numpy(sequences.codes), torch.from_numpy(sequences.offsets)


@pytest.fixture(scope="module")
def arrays():
    return fitting.fit(planted(600, 0), SMALL, 0, "cpu")


def test_encoding_is_the_papers():
    rows = dict(zip(alphabet.LETTERS, alphabet.one_hot(), strict=True))
    assert np.array_equal(np.stack([rows[c] for c in "ACDEFGHIKLMNPQRSTVWYX"]), np.eye(21))
    for letter, (a, b) in {"B": "DN", "Z": "EQ", "J": "IL"}.items():
        assert np.array_equal(rows[letter], (rows[a] + rows[b]) / 2)
    assert Packed.of(["UOX"]).text(0) == "XXX"


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("literal", [False, True])
def test_planted_motifs_are_learned(device, literal):
    settings = replace(SMALL, literal=literal)
    arrays = fitting.fit(planted(600, 0), settings, 0, device)
    assert len(arrays["loss"]) == 25 and arrays["loss"][-1] < arrays["loss"][0] / 5
    test = planted(300, 1)
    for reader in DEVICES:
        log_p = classifier.Classifier.of(arrays, settings, reader).predict(test.sequences).log_p
        assert (log_p.argmax(1) == test.labels).mean() > 0.95


@pytest.mark.parametrize("device", DEVICES)
def test_the_same_seed_gives_the_same_network(device):
    settings = replace(SMALL, epochs=2, schedule="cosine", crops=0.5, substitutions=0.2, decoys=0.1)
    first, second, other = (fitting.fit(planted(90, 0), settings, s, device) for s in (1, 1, 2))
    assert all(np.array_equal(first[name], second[name]) for name in first)
    assert not np.array_equal(first["network.weight"], other["network.weight"])


@pytest.mark.parametrize("device", DEVICES)
def test_the_schedule_reaches_the_optimiser(device):
    constant, cosine = (
        fitting.fit(planted(600, 0), replace(SMALL, epochs=2, schedule=name), 0, device)
        for name in ("constant", "cosine")
    )
    assert np.abs(constant["network.weight"] - cosine["network.weight"]).max() > 0.02


def test_literal_layers_match_the_equations():
    network = deepfam.AsPublished(replace(SMALL, literal=True), 3).eval()
    sequences = Packed.of(["MKBVXLAW" * 3])
    x = np.zeros((80, 21))
    x[:24] = alphabet.one_hot()[sequences[0]]
    expected = []
    for bank in network.banks:
        weight = bank[0].weight.detach().numpy()
        width = weight.shape[2]
        windows = [(weight * x[i : i + width].T).sum((1, 2)) for i in range(80 - width + 1)]
        expected.append(np.maximum(np.array(windows) / np.sqrt(1 + 1e-3), 0).max(0))
    pooled = network.inference()(*tensors(sequences))[0]
    np.testing.assert_allclose(pooled[0], np.concatenate(expected), atol=1e-5)


def test_standardised_filters_have_batch_norms_mean_and_variance():
    network = deepfam.Fused(
        replace(SMALL, widths=(8,), filters=4), 2, np.r_[alphabet.BACKGROUND, 0, 0, 0, 0]
    )
    table, scale = (t.detach().numpy() for t in network._table_and_scale())
    windows = np.random.default_rng(0).choice(20, (200_000, 8), p=alphabet.BACKGROUND)
    scores = table[np.arange(8), windows].sum(1) * scale
    np.testing.assert_allclose(scores.mean(0), 0, atol=0.01)
    np.testing.assert_allclose(scores.std(0), 1, atol=0.02)


def test_the_frozen_network_equals_the_trained_one(arrays):
    network = deepfam.Fused(SMALL, 3, np.zeros(24)).eval()
    network.load_state_dict(
        {n: torch.from_numpy(arrays[f"network.{n}"]) for n in network.state_dict()}
    )
    batch = tensors(planted(50, 1).sequences)
    torch.testing.assert_close(
        network.inference()(*batch)[1], network(*batch).float(), atol=0.1, rtol=0.02
    )


@pytest.mark.parametrize("device", DEVICES)
def test_a_prediction_depends_on_neither_batch_nor_threads(arrays, device):
    reader, test = classifier.Classifier.of(arrays, SMALL, device), planted(300, 1).sequences
    with torch_threads(2):
        together = reader.predict(test).log_p
    with torch_threads(1):
        alone = [reader.predict(test.take(np.array([row]))).log_p[0] for row in range(0, 300, 30)]
    np.testing.assert_allclose(together[::30], alone, atol=0.03)


def test_a_motif_is_found_anywhere_in_a_protein_longer_than_training_saw(arrays):
    sequences = Packed.of(
        "G" * place + MOTIFS[1] + "G" * (500 - place) for place in range(0, 501, 19)
    )
    log_p = classifier.Classifier.of(arrays, SMALL, "cpu").predict(sequences).log_p
    assert (log_p[:, 1] > np.log(0.5)).all()


def test_a_hidden_family_is_never_the_likeliest(arrays):
    test = planted(30, 1)
    log_p = (
        classifier.Classifier.of(arrays, SMALL, "cpu").predict(test.sequences, test.labels).log_p
    )
    assert (log_p.argmax(1) != test.labels).all()
    np.testing.assert_allclose(np.exp(log_p).sum(1), 1, rtol=1e-4)


def test_examples_keep_their_labels_whatever_is_done_to_them():
    rng, labels = np.random.default_rng(0), np.r_[np.zeros(990, int), np.ones(10, int)]
    emitter = Emitter.of([np.eye(20)[[2] * 40], np.eye(20)[[3] * 60]], rng)
    examples = Examples(Packed.of("AC"[k] * 100 for k in labels), labels, 2, emitter)
    settings = FamnetSettings(
        length=80, batch_size=100, substitutions=0, emitted=0.5, crops=0.5, decoys=0.1, balance=1
    )
    seen = [
        (label, frozenset(codes[start:stop].tolist()), stop - start)
        for codes, offsets, batch_labels in examples.epoch(settings, rng)
        for label, start, stop in zip(batch_labels, offsets[:-1], offsets[1:], strict=True)
    ]
    real = {(label, *codes) for label, codes, _ in seen if label < 2}
    assert real == {(0, 0), (0, 2), (1, 1), (1, 3)}
    assert max(length for _, _, length in seen) == 80
    np.testing.assert_allclose(
        np.bincount([s[0] for s in seen]) / len(seen), [0.45, 0.45, 0.1], atol=0.04
    )


def test_default_training_follows_families_not_proteins():
    default_epochs = FamnetSettings().epochs_for
    assert default_epochs(1000, 20) == 100
    assert default_epochs(100_000, 5000) == 40
    assert default_epochs(5_000_000, 5000) == 1
