"""Dense layers at the best speed that the device has."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch

Layer = Callable[[torch.Tensor], torch.Tensor]


@cache
def has_bfloat16(device: torch.device) -> bool:
    """In hardware: where it is emulated, bfloat16 is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device) -> Any:
    return torch.autocast(device.type, torch.bfloat16, has_bfloat16(device), cache_enabled=False)


def frozen(weight: torch.Tensor, bias: torch.Tensor, *, hidden: bool) -> Layer:
    """A layer for prediction. A hidden one ends in ReLU, and may round to 16 bits."""
    if weight.device.type == "cpu" and torch.backends.mkldnn.is_available():
        # On AMD CPUs oneDNN is twice as fast as torch's default, in float32 too.
        kind = torch.bfloat16 if hidden and has_bfloat16(weight.device) else torch.float32
        packed = torch.ops.mkldnn._reorder_linear_weight(weight.to(kind), 256)
        after = "relu" if hidden else "none"
        return lambda x: torch.ops.mkldnn._linear_pointwise(x.to(kind), packed, bias, after, [], "")

    kind = torch.float16 if weight.is_cuda else torch.float32
    weight, bias = weight.to(kind), bias.to(kind)

    def layer(x: torch.Tensor) -> torch.Tensor:
        y = torch.nn.functional.linear(x.to(kind), weight, bias)
        return y.relu_() if hidden else y.float()

    return layer
