"""Sequences as pyhmmer takes them, and its search of some of them with one profile."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from famnet.hmm.library import amino
from famnet.kernels.columns import STOP
from famnet.sequences.alphabet import HMMER_ENCODE
from famnet.sequences.packed import Packed, offsets_of


@cache
def _screen_codes() -> np.ndarray:
    """Our code for each of Easel's."""
    return np.array(
        [HMMER_ENCODE[ord(c)] if c.isalpha() else STOP for c in amino().symbols], np.uint8
    )


def digital(name: object, text: str) -> Any:
    """pyhmmer's digital sequence."""
    from pyhmmer import easel

    return easel.TextSequence(name=str(name), sequence=text).digitize(amino())


def packed_digital(sequences: Sequence[Any]) -> Packed:
    """Digital sequences in the codes that the screens read."""
    codes = np.frombuffer(b"".join(sequence.sequence for sequence in sequences), np.uint8)
    return Packed(
        _screen_codes().take(codes), offsets_of(np.array(list(map(len, sequences)), np.int64))
    )


def search_profile(hmm: Any, sequences: Iterable[Any], **options: Any) -> Any:
    """HMMER's TopHits for one profile. `options` are those of pyhmmer's Pipeline."""
    from pyhmmer import easel, plan7

    block = easel.DigitalSequenceBlock(amino(), sequences)
    return plan7.Pipeline(amino(), **options).search_hmm(hmm, block)
