"""A network's layers, from its stored weights."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from famnet.networks.hyperparameters import TrainingSettings
from famnet.sequences.alphabet import LETTERS


class _Uninitialised(TorchFunctionMode):
    """Skips the drawing of weights that are about to be replaced."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func.__name__.endswith(("uniform_", "normal_")):
            return args[0] if args else kwargs["tensor"]
        return func(*args, **kwargs or {})


def restored(build: Callable[[], Any], arrays: dict[str, np.ndarray], device: str) -> Any:
    """The layers that `build` makes, with their trained weights."""
    with torch.random.fork_rng([]), _Uninitialised():
        network = build()
    state = {name: torch.from_numpy(arrays[f"network.{name}"]) for name in network.state_dict()}
    for name, built in network.state_dict().items():
        if not built.is_contiguous():  # ConvRes keeps its channels last
            state[name] = built.copy_(state[name])
    network.load_state_dict(state, assign=True)
    return network.to(device).eval().requires_grad_(False)


def trained_network(arrays: dict[str, np.ndarray], settings: TrainingSettings, device: str) -> Any:
    """From what `fit` gave."""
    outputs = settings.outputs(len(arrays["signatures"]))
    return restored(lambda: settings.network(outputs, np.zeros(len(LETTERS))), arrays, device)
