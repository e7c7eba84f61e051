"""Dense layers at the best speed that the device has.

This is the one module that uses torch's private names. Without them, it uses the public layer.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import torch

from famnet.kernels.dense_int8 import restore, round_rows

Layer = Callable[[torch.Tensor], torch.Tensor]


def _cpu_supports(feature: str) -> bool:
    return getattr(torch.cpu, f"_is_{feature}_supported", lambda: False)()


@cache
def has_bfloat16(device: torch.device) -> bool:
    """In hardware: where it is emulated, bfloat16 is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return _cpu_supports("avx512_bf16")


def mixed_precision(device: torch.device) -> Any:
    """A context in which layers run in bfloat16, if the hardware has it."""
    return torch.autocast(device.type, torch.bfloat16, has_bfloat16(device), cache_enabled=False)


def int8_layer(weight: torch.Tensor, bias: torch.Tensor, relu: bool) -> Layer:
    """A CPU layer whose weights and inputs are rounded to bytes."""
    units = weight.abs().amax(1).clamp_min(1e-20) / 127
    weight_steps = (weight / units[:, None]).round_().to(torch.int8).T
    columns = units.numpy(), weight.sum(1).numpy(), bias.numpy()
    floor, multiply = np.float32(0 if relu else -np.inf), torch._int_mm

    def layer(x: torch.Tensor) -> torch.Tensor:
        steps, *rows = round_rows(x.numpy())
        sums = multiply(torch.from_numpy(steps), weight_steps).numpy()
        return torch.from_numpy(restore(sums, tuple(rows), columns, floor))

    return layer


def _onednn_layer(weight: torch.Tensor, bias: torch.Tensor, relu: bool) -> Layer:
    """On AMD CPUs oneDNN is twice as fast as torch's default."""
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, 256)
    linear, after = torch.ops.mkldnn._linear_pointwise, "relu" if relu else "none"
    return lambda x: linear(x, packed, bias, after, [], "")


def frozen(weight: torch.Tensor, bias: torch.Tensor, *, relu: bool) -> Layer:
    """A layer for prediction, in the fewest bits that the device multiplies natively."""
    if weight.is_cpu and torch.backends.mkldnn.is_available():
        with suppress(AttributeError):
            # Without VNNI, torch multiplies int8 in a plain loop.
            return (int8_layer if _cpu_supports("vnni") else _onednn_layer)(weight, bias, relu)

    dtype = torch.float16 if weight.is_cuda else torch.float32
    weight, bias = weight.to(dtype), bias.to(dtype)

    def layer(x: torch.Tensor) -> torch.Tensor:
        y = torch.nn.functional.linear(x.to(dtype), weight, bias)
        return y.relu_() if relu else y.float()

    return layer
