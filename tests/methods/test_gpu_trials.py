"""A GPU is tested before it is trusted. Failures are injected, so these tests need none."""

import gc
import weakref

import numpy as np
import pytest
import torch
from conftest import TINY, each, needs_gpu

from famnet import FamnetError
from famnet.kernels import scan
from famnet.methods import METHODS
from famnet.methods.network import NetworkMethod
from famnet.networks import fitting, scan_trial
from famnet.networks.examples import Examples
from famnet.sequences.packed import Packed

NETWORKS = "famnet", "deepfam", "convres", "blstm", "kmer_lr", "protvec_lr", "esm"
no_gpu = pytest.mark.skipif(torch.cuda.is_available(), reason="needs CUDA to fail")


def settings_of(method):
    small = {"famnet": TINY, "deepfam": TINY, "esm": {"model": "facebook/esm2_t6_8M_UR50D"}}
    return METHODS[method].Settings(**small.get(method, {}))


@pytest.fixture
def claimed(monkeypatch):
    """torch claims a GPU that Triton supports."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (9, 0))
    monkeypatch.setattr(scan, "DISTRUSTED", set())


@no_gpu
@each(*NETWORKS)
def test_a_gpu_that_raises_gives_one_line_or_an_error(method, claimed, caplog):
    with pytest.raises(FamnetError, match=r"failed (a|its) test.*Error: .*device auto or cpu"):
        METHODS[method].trusted_device("cuda", settings_of(method))
    assert METHODS[method].trusted_device("auto", settings_of(method)) == "cpu"
    [line] = caplog.messages
    assert line.endswith("Using the CPU") and "\n" not in line


@each(*NETWORKS)
def test_each_trial_runs_and_repeats(method):
    first, second = (METHODS[method]._trial(settings_of(method), None, "cpu") for _ in range(2))
    assert np.isfinite(first).all() and first == pytest.approx(second, abs=1e-4)


@pytest.mark.parametrize(("error", "device"), [(0.01, "cuda"), (0.5, "cpu"), (np.nan, "cpu")])
def test_a_gpu_must_agree_with_the_cpu(claimed, monkeypatch, caplog, error, device):
    def trial(settings, arrays, device):
        return np.array([0.7, 0.2]) + error * (device == "cuda")

    monkeypatch.setattr(NetworkMethod, "_trial", trial)
    assert METHODS["blstm"].trusted_device("auto", settings_of("blstm")) == device
    assert ("differ from the CPU's" in caplog.text) == (device == "cpu")


@pytest.mark.parametrize("old_card", [False, True])
@pytest.mark.parametrize(("seconds", "device"), [(0.5, "cuda"), (2, "cpu")])
def test_without_its_kernel_a_gpu_is_used_if_it_is_faster(
    claimed, monkeypatch, caplog, old_card, seconds, device
):
    def without_a_compiler(device, *size, real=scan_trial._scan):
        if scan.has_gpu_kernel(torch.device(device)):
            raise RuntimeError("Failed to find C compiler")
        return real("cpu", *size)

    monkeypatch.setattr(scan, "find_spec", lambda _: True)
    monkeypatch.setattr(scan_trial, "_scan", without_a_compiler)
    monkeypatch.setattr(scan_trial, "_seconds", {"cuda": seconds, "cpu": 1}.get)
    if old_card:
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (7, 5))
        assert scan_trial.scan_device("cuda") == "cuda"
    else:
        with pytest.raises(FamnetError, match="C compiler"):
            scan_trial.scan_device("cuda")
    assert scan_trial.scan_device("auto") == device
    [line] = caplog.messages
    assert ("too old" if old_card else "C compiler") in line
    assert ("plain torch" in line) == (device == "cuda")
    assert not scan.has_gpu_kernel(torch.device("cuda"))


def train_one(method, device):
    settings = METHODS[method].Settings(epochs=3, batch_size=4, length=40)
    examples = Examples(Packed.of(["MKVLAAGIWE", "GHHPQRSTTA"] * 4), np.arange(8) % 2, 2)
    trainer = fitting.trainer_for(examples, settings, device)
    trainer.fit(examples, 0)
    return weakref.ref(next(trainer.network.parameters()))


@each("convres", "blstm", "deepfam")
def test_a_finished_training_is_freed_without_a_collection(method):
    train_one(method, "cpu")  # torch's first call imports more of it, and that keeps the stack
    gc.disable()
    try:
        assert train_one(method, "cpu")() is None
    finally:
        gc.enable()


@needs_gpu
@each(*NETWORKS)
def test_this_gpu_passes_each_trial(method):
    assert METHODS[method].trusted_device("cuda", settings_of(method)) == "cuda"


@needs_gpu
def test_gpu_memory_is_flat_over_100_tasks():
    used = [train_one("convres", "cuda") and torch.cuda.memory_allocated() for _ in range(100)]
    assert max(used[50:]) <= max(used[:50])  # torch's 32 streams each get a workspace at first
