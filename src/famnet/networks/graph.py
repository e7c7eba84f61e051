"""A training step as a CUDA graph: at batch 100, launching kernels costs more than running them."""

from collections.abc import Callable

import torch
from torch import Tensor

WARM_UP_STEPS = 3


class GraphedStep:
    """Runs `step` on tensors on the device. The first may vary in length, up to `capacity`."""

    def __init__(self, capacity: int, device: torch.device) -> None:
        self.capacity = capacity
        self.inputs: list[Tensor] = []
        self.graph: torch.cuda.CUDAGraph | None = None
        self.side = torch.cuda.Stream(device)
        self.calls = 0

    def __call__(self, step: Callable[..., None], *batch: Tensor) -> None:
        if not self.inputs:
            first = batch[0].new_zeros(self.capacity, *batch[0].shape[1:])
            self.inputs = [first, *(tensor.clone() for tensor in batch[1:])]
        for static, tensor in zip(self.inputs, batch, strict=True):
            static[: len(tensor)].copy_(tensor)
        self.calls += 1
        if self.calls <= WARM_UP_STEPS:  # real steps, which also compile and allocate
            self.side.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.side):
                step(*self.inputs)
            torch.cuda.current_stream().wait_stream(self.side)
            return
        if self.graph is None:
            self.graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self.graph, stream=self.side):
                step(*self.inputs)
        self.graph.replay()
