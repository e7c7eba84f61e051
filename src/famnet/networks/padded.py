"""What networks share that read each protein padded to one length."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

Inference = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]  # to pooled features and logits


class Padded(nn.Module):
    encoding: Tensor
    at_once = 8  # proteins in one prediction on a CPU: as many as stay in the cache

    def __init__(self, encoding: Tensor, length: int) -> None:
        super().__init__()
        self.length = length
        self.register_buffer("encoding", encoding)

    @property
    def capacity(self) -> int | None:
        """The most residues of one example in a CUDA graph, or None for no graph."""
        return self.length if self.encoding.is_cuda else None

    def layers(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """From [protein, position, channel] to pooled features and logits."""
        raise NotImplementedError

    def _encoded(self, codes: Tensor, offsets: Tensor) -> Tensor:
        places = offsets[:-1, None] + torch.arange(self.length, device=codes.device)
        real = places < offsets[1:, None]
        return self.encoding[codes[places * real].long()] * real[..., None]

    def forward(self, codes: Tensor, offsets: Tensor) -> Tensor:
        """The logits of packed sequences."""
        return self.layers(self._encoded(codes, offsets))[1]

    def inference(self, size: int | None = None) -> Inference:
        """The trained network as a function that takes `size` proteins at a time."""

        @torch.no_grad()
        def read(codes: Tensor, offsets: Tensor) -> tuple[Tensor, Tensor]:
            step = max(size or self.at_once, 512 * codes.is_cuda)
            batches = (offsets[i : i + step + 1] for i in range(0, len(offsets) - 1, step))
            parts = [self.layers(self._encoded(codes, batch)) for batch in batches]
            pooled, logits = (torch.cat(part).float() for part in zip(*parts, strict=True))
            return pooled, logits

        return read
