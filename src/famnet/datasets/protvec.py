"""ProtVec (Asgari and Mofrad 2015): a vector for each 3-mer."""

import numpy as np

from famnet.sequences.alphabet import LETTERS
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath
from famnet.support.text import open_text

OTHER = "<unk>"


def read_protvec(path: StrPath) -> np.ndarray:
    """[3-mer as a number in base len(LETTERS), dimension]. Those not listed get OTHER's vector."""
    with open_text(path) as file:
        rows = [line.replace('"', " ").replace(",", " ").split() for line in file]
    named = {row[0]: row[1:] for row in rows if row and (len(row[0]) == 3 or row[0] == OTHER)}
    try:
        words = [a + b + c for a in LETTERS for b in LETTERS for c in LETTERS]
        return np.array([named.get(word, named[OTHER]) for word in words], np.float32)
    except (KeyError, ValueError):
        raise FamnetError(
            f"{path} is not ProtVec's table: each line needs a 3-mer and its numbers, and one "
            f"{OTHER}"
        ) from None
