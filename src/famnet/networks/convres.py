"""ConvRes's layers: a 1-D Inception block, then ResNet-18 in one dimension.

Convolutions are 2-D, one row high and with channels last: the layout of the fast kernels.
"""

import torch
from torch import Tensor, nn

from famnet.networks.dense import mixed_precision
from famnet.networks.padded import Padded
from famnet.sequences import properties

STAGES = 64, 128, 256, 512


def _convolution(inputs: int, outputs: int, width: int, stride: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, (1, width), (1, stride), (0, width // 2), bias=False)
    nn.init.kaiming_normal_(layer.weight, mode="fan_out", nonlinearity="relu")
    return nn.Sequential(layer, nn.BatchNorm2d(outputs))


class Inception(nn.Module):
    """Banks of odd widths side by side, as one convolution whose outer taps are masked."""

    mask: Tensor

    def __init__(self, inputs: int, widths: tuple[int, ...], filters: int) -> None:
        super().__init__()
        filter_widths = torch.tensor(widths).repeat_interleave(filters).view(-1, 1, 1, 1)
        distances = (torch.arange(max(widths)) - max(widths) // 2).abs()
        self.register_buffer("mask", (distances <= filter_widths // 2).float())
        normal = torch.randn(len(filter_widths), inputs, 1, max(widths))
        self.weight = nn.Parameter(normal * (2 / (inputs * filter_widths)).sqrt() * self.mask)
        self.bias = nn.Parameter(torch.zeros(len(filter_widths)))

    def forward(self, x: Tensor) -> Tensor:
        padding = 0, self.weight.shape[3] // 2
        return torch.conv2d(x, self.weight * self.mask, self.bias, padding=padding).relu_()


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.first = _convolution(inputs, outputs, 3, stride)
        self.second = _convolution(outputs, outputs, 3)
        self.shortcut = _convolution(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return (self.second(self.first(x).relu_()) + self.shortcut(x)).relu_()


class ConvRes(Padded):
    at_once = 32

    def __init__(self, widths: tuple[int, ...], filters: int, length: int, outputs: int) -> None:
        super().__init__(torch.from_numpy(properties.standardised()), length)
        self.body = nn.Sequential(
            Inception(self.encoding.shape[1], widths, filters),
            _convolution(len(widths) * filters, STAGES[0], 7, 2),
            nn.ReLU(inplace=True),
            nn.MaxPool2d((1, 3), (1, 2), (0, 1)),
        )
        for inputs, channels in zip((STAGES[0], *STAGES), STAGES, strict=False):
            self.body.extend([Residual(inputs, channels), Residual(channels, channels)])
        self.output = nn.Linear(STAGES[-1], outputs)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def penalised(self) -> Tensor:
        return self.output.weight

    def layers(self, x: Tensor) -> tuple[Tensor, Tensor]:
        with mixed_precision(x.device):
            pooled = self.body(x[:, None].permute(0, 3, 1, 2)).float().mean((2, 3))
        return pooled, self.output(pooled)
