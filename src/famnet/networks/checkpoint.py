"""Training's state at the end of an epoch, from which a run that was killed goes on."""

import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from famnet.support.files import staged

if TYPE_CHECKING:
    from torch import Tensor

PATIENCE = 30  # times as long as a save takes must pass before the next one


@dataclass
class Checkpoint:
    """`identity` stands for everything that the result depends on."""

    path: Path
    identity: str
    _due: float = 0.0

    def is_due(self) -> bool:
        """Whether enough time has passed to save again."""
        return time.monotonic() >= self._due

    def save(self, tensors: dict[str, "Tensor"], notes: dict[str, Any]) -> None:
        """Replace the saved state."""
        from safetensors.torch import save

        started = time.monotonic()
        metadata = {"identity": self.identity, "notes": json.dumps(notes)}
        with staged(self.path) as new:
            new.write_bytes(save({k: t.cpu().contiguous() for k, t in tensors.items()}, metadata))
        self._due = started + PATIENCE * (time.monotonic() - started)

    def load(self) -> tuple[dict[str, "Tensor"], dict[str, Any]] | None:
        """The saved tensors and notes, or None if there are none for this identity."""
        from safetensors import SafetensorError, safe_open

        try:
            with safe_open(self.path, "pt") as file:
                if file.metadata()["identity"] != self.identity:
                    return None
                tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
                return tensors, json.loads(file.metadata()["notes"])
        except (FileNotFoundError, SafetensorError):  # a power cut can leave it empty
            return None
