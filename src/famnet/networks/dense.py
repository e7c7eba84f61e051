"""Dense layers at the best speed that the device has."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch

from famnet.kernels.dense_int8 import Int8Layer

Layer = Callable[[torch.Tensor], torch.Tensor]


@cache
def has_bfloat16(device: torch.device) -> bool:
    """In hardware: where it is emulated, bfloat16 is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device) -> Any:
    return torch.autocast(device.type, torch.bfloat16, has_bfloat16(device), cache_enabled=False)


def frozen(weight: torch.Tensor, bias: torch.Tensor, *, relu: bool) -> Layer:
    """A layer for prediction, in the fewest bits that the device multiplies natively."""
    if weight.device.type == "cpu" and torch.backends.mkldnn.is_available():
        if torch.cpu._is_vnni_supported():  # without it, torch multiplies int8 in a plain loop
            return Int8Layer(weight, bias, relu)
        # On AMD CPUs oneDNN is twice as fast as torch's default.
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, 256)
        after = "relu" if relu else "none"
        return lambda x: torch.ops.mkldnn._linear_pointwise(x, packed, bias, after, [], "")

    kind = torch.float16 if weight.is_cuda else torch.float32
    weight, bias = weight.to(kind), bias.to(kind)

    def layer(x: torch.Tensor) -> torch.Tensor:
        y = torch.nn.functional.linear(x.to(kind), weight, bias)
        return y.relu_() if relu else y.float()

    return layer
