"""A dense layer in 8-bit integers, for prediction on CPUs that multiply them natively.

Each row is rounded on its own and integer sums are exact, so the batch cannot change a result.
"""

import numba
import numpy as np
import torch


@numba.njit(nogil=True, fastmath=True, cache=True)
def _round_rows(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """x is about `steps * unit + centre`, with a unit and a centre for each row."""
    steps = np.empty(x.shape, np.int8)
    units, centres = np.empty(len(x), np.float32), np.empty(len(x), np.float32)
    bits = np.empty(x.shape[1], np.int32)
    distances = bits.view(np.float32)
    for i in range(len(x)):
        centre, largest = np.float32(0), np.int32(0)
        for k in range(x.shape[1]):
            centre += x[i, k]
        centre /= np.float32(x.shape[1])
        for k in range(x.shape[1]):
            distances[k] = abs(x[i, k] - centre)
        for k in range(x.shape[1]):  # positive floats order as their bits do, and these vectorise
            largest = max(largest, bits[k])
        bits[0] = largest
        units[i], centres[i] = max(distances[0], np.float32(1e-20)) / np.float32(127), centre
        scale = np.float32(1) / units[i]
        for k in range(x.shape[1]):
            steps[i, k] = np.int32(np.rint((x[i, k] - centre) * scale))
    return steps, units, centres


@numba.njit(nogil=True, cache=True)
def _restore(sums: np.ndarray, rows: tuple, columns: tuple, floor: np.float32) -> np.ndarray:
    (row_units, centres), (units, totals, bias) = rows, columns
    y = np.empty_like(sums, np.float32)
    for i in range(len(y)):
        unit, centre = row_units[i], centres[i]
        for k in range(y.shape[1]):
            value = np.float32(sums[i, k]) * unit * units[k] + centre * totals[k] + bias[k]
            y[i, k] = value if value > floor else floor
    return y


class Int8Layer:
    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, relu: bool) -> None:
        units = weight.abs().amax(1).clamp_min(1e-20) / 127
        self.steps = (weight / units[:, None]).round_().to(torch.int8).T
        self.columns = units.numpy(), weight.sum(1).numpy(), bias.numpy()
        self.floor = np.float32(0 if relu else -np.inf)

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        steps, units, centres = _round_rows(x.numpy())
        sums = torch._int_mm(torch.from_numpy(steps), self.steps).numpy()
        return torch.from_numpy(_restore(sums, (units, centres), self.columns, self.floor))
