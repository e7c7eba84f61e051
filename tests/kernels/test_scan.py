"""The scan kernels against plain torch, and plain torch against a loop."""

import os
from importlib.util import find_spec

import numpy as np
import pytest
import torch
from conftest import devices, needs_gpu, rerun, x86
from hypothesis import given, settings
from hypothesis import strategies as st

from famnet.kernels import scan_cpu
from famnet.kernels.scan import KernelScan, plain_scan, scanner
from famnet.networks.dense import int8_layer
from famnet.support.devices import torch_threads

INTERPRETED = os.environ.get("TRITON_INTERPRET") == "1"
WIDTHS = st.lists(st.integers(1, 60), min_size=1, max_size=3)
LENGTHS = st.lists(st.sampled_from([0, 1, 2, 35, 200, 1024, 1025]), min_size=1, max_size=4)


def case(widths, filters, lengths, seed=0):
    generator = torch.Generator().manual_seed(seed)
    table = torch.randn(sum(widths), 24, filters, generator=generator) / max(widths) ** 0.5
    offsets = torch.tensor([0, *np.cumsum(lengths)])
    codes = torch.randint(24, (int(offsets[-1]),), dtype=torch.uint8, generator=generator)
    return table.half().float(), tuple(widths), codes, offsets


def runner_up_gap(table, widths, codes, offsets):
    gaps = torch.ones(len(offsets) - 1, len(widths), table.shape[2])
    for i in range(len(gaps)):
        residues = codes[offsets[i] : offsets[i + 1]].long()
        for bank, rows in enumerate(table.split(list(widths))):
            scores = torch.zeros(len(residues), table.shape[2])
            for tap in range(min(len(rows), len(residues))):
                scores[: len(residues) - tap] += rows[tap, residues[tap:]]
            if len(residues) > 1:
                gaps[i, bank] = -scores.topk(2, 0).values.diff(dim=0)[0]
    return gaps


def check(kernel, table, widths, codes, offsets, device="cpu", tolerance=0.01):
    exact = table.double().requires_grad_()
    expected = plain_scan(exact, widths, codes, offsets)
    weights, batch = table.to(device).requires_grad_(), (codes.to(device), offsets.to(device))
    filters = kernel(weights, widths)
    got = KernelScan.apply(weights, filters, *batch).cpu()
    torch.testing.assert_close(got, expected.float(), atol=tolerance, rtol=0)
    assert torch.equal(filters.scan(*batch, locate=False)[0].cpu(), got)

    clear = runner_up_gap(table.detach(), widths, codes, offsets) > 2 * tolerance
    upstream = torch.randn(got.shape, generator=torch.Generator().manual_seed(1)) * clear
    torch.testing.assert_close(
        torch.autograd.grad(got, weights, upstream)[0].cpu(),
        torch.autograd.grad(expected, exact, upstream.double())[0].float(),
    )


@pytest.mark.parametrize("device", devices())
@pytest.mark.parametrize("scores", [1, 42, 1000])  # batches of one, of two and of all
def test_plain_torch_finds_the_best_window_with_zeros_past_the_end(monkeypatch, scores, device):
    monkeypatch.setattr("famnet.kernels.scan.PLAIN_SCORES", scores)
    table, widths, codes, offsets = case((2, 5), 3, [7, 1, 4])
    got = plain_scan(table.to(device), widths, codes.to(device), offsets.to(device)).cpu()
    for i in range(3):
        residues = codes[offsets[i] : offsets[i + 1]].tolist()
        for bank, rows in enumerate(table.split([2, 5])):
            windows = [
                sum(row[code] for row, code in zip(rows, residues[start:], strict=False))
                for start in range(len(residues))
            ]
            torch.testing.assert_close(got[i, bank], torch.stack(windows).amax(0))


@settings(max_examples=40)
@given(
    widths=WIDTHS,
    filters=st.integers(1, 70),
    lengths=LENGTHS,
    threads=st.integers(1, 3),
)
def test_cpu_kernel_values_and_gradients(widths, filters, lengths, threads):
    with torch_threads(threads):
        check(scan_cpu.Scanner, *case(widths, filters, lengths))


@settings(max_examples=40)
@given(
    widths=WIDTHS,
    filters=st.integers(1, 140),
    lengths=LENGTHS,
    depth=st.integers(0, 400),
)
def test_cpu_kernel_in_bytes_is_exact_above_the_floor(widths, filters, lengths, depth):
    """Scores are whole steps. Every second filter cannot reach its floor, and one residue is
    `depth` steps worse, so that sums saturate."""
    table, widths, codes, offsets = case(widths, filters, lengths)
    step = 2**-7
    table = (table * 2).round() * step
    best = torch.stack([bank.amax(1).clamp_min(0).sum(0) for bank in table.split(list(widths))])
    floors = best - 255 * step
    floors[:, 1::2] = best[:, 1::2] + 1
    table[0, depth % 24] -= depth * step * (table[0, depth % 24] < table[0].amax(0))
    kernel = scan_cpu.Scanner(table, widths, floors)
    with pytest.raises(ValueError, match="cannot locate"):
        kernel.scan(codes, offsets, locate=True)
    got, expected = kernel.scan(codes, offsets, False)[0], plain_scan(table, widths, codes, offsets)
    torch.testing.assert_close(got.maximum(floors), expected.maximum(floors), atol=1e-4, rtol=0)


def test_bytes_are_not_used_where_they_would_be_coarse():
    table, widths, codes, offsets = case((36,), 40, [300])
    floors = torch.zeros(1, 40)
    got = scanner(table, widths, floors)(codes, offsets)
    assert torch.equal(got, scanner(table, widths)(codes, offsets))


@x86
@pytest.mark.parametrize("features", ["+avx,+avx2", "+sse2"])
def test_cpu_kernel_with_narrower_vectors(features):
    rerun(
        f"{__file__}::test_cpu_kernel_values_and_gradients",
        f"{__file__}::test_cpu_kernel_in_bytes_is_exact_above_the_floor",
        NUMBA_CPU_NAME="x86-64",
        NUMBA_CPU_FEATURES=features,
    )


def test_positions_do_not_wrap_in_a_long_protein():
    check(scan_cpu.Scanner, *case((9,), 20, [100_000, 3]))


def test_sums_do_not_wrap_when_every_tap_is_at_its_largest():
    table = torch.stack([torch.full((36, 24), 1e4), torch.full((36, 24), -1e4)], 2)
    got = scanner(table, (36,))(torch.zeros(99, dtype=torch.uint8), torch.tensor([0, 99]))
    torch.testing.assert_close(got, torch.tensor([[[36e4, -1e4]]]), rtol=1e-3, atol=0)


def test_scores_depend_on_neither_batch_nor_threads():
    table, widths, codes, offsets = case((8, 36), 50, [300, 5, 120] * 50)
    scan = scanner(table, widths)
    with torch_threads(2):
        together = scan(codes, offsets)
    with torch_threads(1):
        alone = scan(codes[300:305], torch.tensor([0, 5]))
    assert torch.equal(together[1:2], alone)


@pytest.mark.parametrize("offsets", [[0, 11], [0, 8, 4], [-1, 4]])
def test_offsets_outside_the_codes_are_refused(offsets):
    table, widths, codes, _ = case((4,), 2, [10])
    with pytest.raises(ValueError, match="offsets"):
        scanner(table, widths)(codes, torch.tensor(offsets))


@pytest.mark.gpu
@pytest.mark.skipif(not (INTERPRETED or torch.cuda.is_available()), reason="needs a GPU")
@pytest.mark.parametrize(
    ("widths", "filters", "lengths"),
    [((8, 12), 250, [130, 7]), ((1, 37), 5, [1, 0, 128, 129, 300] + [9] * 7), ((3,), 260, [40])],
)
def test_gpu_kernel_values_and_gradients(widths, filters, lengths):
    from famnet.kernels import scan_gpu

    device = "cpu" if INTERPRETED else "cuda"
    check(scan_gpu.Scanner, *case(widths, filters, lengths), device, tolerance=1e-3)


@needs_gpu
def test_gpu_kernel_on_a_long_protein():
    from famnet.kernels import scan_gpu

    check(scan_gpu.Scanner, *case((9,), 100, [100_000, 3]), "cuda", tolerance=1e-3)


@pytest.mark.skipif(not find_spec("triton"), reason="needs Triton")
def test_gpu_kernel_in_the_interpreter():
    rerun(f"{__file__}::test_gpu_kernel_values_and_gradients", TRITON_INTERPRET="1")


@pytest.mark.skipif(not torch.cpu._is_vnni_supported(), reason="needs VNNI")
@given(st.integers(1, 300), st.integers(1, 70), st.booleans())
def test_int8_layer_is_close_to_float64_and_ignores_the_batch(inputs, outputs, relu):
    generator = torch.Generator().manual_seed(inputs)
    weight = torch.randn(outputs, inputs, generator=generator) / inputs**0.5
    x, bias = 3 + torch.randn(9, inputs, generator=generator), torch.linspace(-1, 1, outputs)
    x[0] = 0
    layer, expected = int8_layer(weight, bias, relu), x.double() @ weight.double().T + bias
    torch.testing.assert_close(
        layer(x).double(), expected.relu() if relu else expected, atol=0.05, rtol=0
    )
    assert torch.equal(layer(x)[4:5], layer(x[4:5]))
