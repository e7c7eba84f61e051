"""A dense layer in 8-bit integers, for prediction on CPUs that multiply them natively.

Each row is rounded on its own and integer sums are exact, so the batch cannot change a result.
"""

import numpy as np

from famnet.kernels.compiling import kernel


@kernel(fastmath=True)
def round_rows(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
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


@kernel
def restore(sums: np.ndarray, rows: tuple, columns: tuple, floor: np.float32) -> np.ndarray:
    """Turn integer sums back into floats, add the bias, and raise values to `floor`."""
    (row_units, centres), (units, totals, bias) = rows, columns
    y = np.empty_like(sums, np.float32)
    for i in range(len(y)):
        unit, centre = row_units[i], centres[i]
        for k in range(y.shape[1]):
            value = np.float32(sums[i, k]) * unit * units[k] + centre * totals[k] + bias[k]
            y[i, k] = value if value > floor else floor
    return y
