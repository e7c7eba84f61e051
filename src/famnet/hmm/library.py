"""A model's profiles. Each is read when it is needed, so opening thousands costs nothing."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np

from famnet.sequences import alphabet


class Library:
    """`data` holds binary HMMs of `sizes` bytes and `columns` columns, in family order."""

    def __init__(self, data: Any, sizes: Sequence[int], columns: Sequence[int]) -> None:
        from pyhmmer import easel, plan7

        self._amino = easel.Alphabet.amino()
        self.background = plan7.Background(self._amino)
        self._data, self._data_at = data, np.cumsum([0, *sizes])
        self.columns = np.array(columns, np.int64)

    @classmethod
    def of(cls, hmms: Sequence[bytes], columns: Sequence[int]) -> "Library":
        """A library of binary HMMs that are in memory."""
        return cls(b"".join(hmms), list(map(len, hmms)), columns)

    def __len__(self) -> int:
        return len(self.columns)

    def hmm(self, family: int) -> Any:
        """One family's profile, as pyhmmer's HMM."""
        from pyhmmer import plan7

        stored = self._data[self._data_at[family] : self._data_at[family + 1]]
        with plan7.HMMFile(BytesIO(stored), alphabet=self._amino) as file:
            return file.read()

    def log_odds(self, hmm: Any) -> tuple[np.ndarray, np.ndarray]:
        """Emissions and transitions in bits. X, B, Z and J score as their residues' mean."""
        background = np.asarray(self.background.residue_frequencies)
        shares = alphabet.one_hot()[:, : alphabet.UNKNOWN]
        shares[alphabet.UNKNOWN] = 1
        shares *= background
        emissions = np.log2(np.asarray(hmm.match_emissions)[1:] / background)
        transitions = np.log2(np.maximum(np.asarray(hmm.transition_probabilities)[1:], 1e-38))
        return np.einsum("cr,lr->cl", emissions, shares / shares.sum(1, keepdims=True)), transitions
