"""Cutting FASTA text into entries, and picking out the residues of the plain ones."""

import numpy as np

from famnet.kernels.compiling import kernel

# What a byte means, if it is not a letter.
STOP = ord("*")
IGNORED = 0
ODD = 128


@kernel
def split_entries(text: np.ndarray, meanings: np.ndarray) -> tuple:
    """Find each entry's header, body and residues. `meanings` maps a byte to its letter.

    Returns the residues; bounds as [header's start, body's start, residues' start] for each
    entry and for the end; and masks of the entries that have inner stops or odd bytes, and of
    those that end in a stop.
    A header may follow residues on their line, as when `cat` joins files with no last newline.
    """
    size, count, most = np.uint64(len(text)), 0, 1
    for byte in text:
        most += byte == ord(">")
    letters = np.empty(size, np.uint8)
    bounds, odd = np.zeros((most, 3), np.int64), np.zeros(most, np.bool_)
    stopped = np.zeros(most, np.bool_)
    at, end, one = np.uint64(0), np.uint64(0), np.uint64(1)  # unsigned indices are faster
    while at < size and text[at] != ord(">"):
        at += one
    while at < size:
        bounds[count, 0], bounds[count, 2], first = at, end, end
        while at < size and text[at] != ord("\n"):
            at += one
        bounds[count, 1], seen, stops = at, 0, 0
        while at < size and text[at] != ord(">"):
            letters[end] = letter = meanings[text[at]]
            end += np.uint64(letter != IGNORED)
            seen, stops, at = seen | letter, stops + (letter == STOP), at + one
        while end > first and letters[end - one] == STOP:
            end, stops, stopped[count] = end - one, stops - 1, True
        odd[count] = seen >= ODD or stops > 0
        count += 1
    bounds[count, :2], bounds[count, 2] = size, end
    return letters[:end], bounds[: count + 1], odd[:count], stopped[:count]
