"""ProDec-BLSTM's network: a bidirectional LSTM over windows of three residues."""

import torch
from torch import Tensor, nn

from famnet.networks.padded import Padded
from famnet.sequences import alphabet

WINDOW = 3


class Blstm(Padded):
    at_once = 32
    capacity = None  # cuDNN runs a whole LSTM in one call, so a CUDA graph has little to save

    def __init__(self, cells: int, dropout: float, length: int, outputs: int) -> None:
        super().__init__(torch.from_numpy(alphabet.one_hot()[:, : alphabet.UNKNOWN].copy()), length)
        self.lstm = nn.LSTM(WINDOW * alphabet.UNKNOWN, cells, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(dropout)
        self.position = nn.Linear(2 * cells, 1)
        self.output = nn.Linear(length, outputs)

    @property
    def penalised(self) -> Tensor:
        return self.output.weight

    def layers(self, x: Tensor) -> tuple[Tensor, Tensor]:
        windows = nn.functional.pad(x, (0, 0, 0, WINDOW - 1)).unfold(1, WINDOW, 1).flatten(2)
        scores = self.position(self.dropout(self.lstm(windows)[0]))[..., 0]
        return scores, self.output(scores)
