"""A protein's domains by the Viterbi algorithm: local, multi-hit, and traced back.

Any cell can be entered afresh after the best hit so far, so all cells that matter lie within
about 50 bits of that hit. Scores are kept relative to it, and int16 holds any protein's.
"""

import numpy as np

from famnet.kernels.columns import DD, DM, IM, MD, MI, MM, STOP, UNIT, entry_bits
from famnet.kernels.compiling import inline, kernel
from famnet.kernels.simd import LOWEST, aligned_array, int16_lanes
from famnet.kernels.striped import STATES, advance, pack, packed_size, shape_of

USUAL_LENGTH = 350  # domains are scored as if their protein had this length
REBASE = 32 * UNIT
SLAB = 4000  # rows that are kept for the traceback, unless the profile needs more
BIAS_PRIOR_BITS = 8  # as in HMMER, a biased composition is taken to be 256 times less likely
LONGEST_GAP = 400  # residues between two pieces of one domain, beyond the columns that they skip
# The fields of a piece or a domain. COVERED counts columns.
PAIR, START, END, FIRST, LAST, COVERED, SCORE = range(7)
FIELDS = 7


@inline
def _fill(
    packed: np.ndarray,
    stripes: int,
    entry: int,
    codes: np.ndarray,
    cells: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Row i is after i residues. `rows[i]` is its base, and the best total of hits up to it."""
    cells[0], rows[0] = LOWEST, 0
    base, ended = 0, LOWEST
    for i in range(len(codes)):
        begin = np.int16(max(ended, 0) + entry)
        ended = max(ended, advance(packed, codes[i], stripes, cells[i], cells[i + 1], begin) - UNIT)
        if ended > REBASE:
            for k in range(cells.shape[1]):
                cells[i + 1, k] = max(cells[i + 1, k] - REBASE, LOWEST)
            base, ended = base + REBASE, ended - REBASE
        rows[i + 1, 0], rows[i + 1, 1] = base, base + ended


@kernel
def _trace(
    profile: np.ndarray,
    places: np.ndarray,
    codes: np.ndarray,
    cells: np.ndarray,
    rows: np.ndarray,
    entry: int,
    i: int,
) -> tuple:
    """The first residue, first column and last column of the hit that ends in row i."""
    lanes, k = int16_lanes(), 0
    for column in range(len(profile)):
        if cells[i, places[column]] > cells[i, places[k]]:
            k = column
    last = k
    while i > 1 and k > 0:
        # The score with which the path reached this match, in the units of the row above.
        wanted = cells[i, places[k]] + rows[i, 0] - rows[i - 1, 0] - profile[k, codes[i - 1]]
        if wanted <= max(rows[i - 1, 1], 0) - rows[i - 1, 0] + entry:
            break
        i, k = i - 1, k - 1
        if cells[i, places[k]] + profile[k, MM] >= wanted:
            continue
        if cells[i, places[k] + lanes] + profile[k, IM] >= wanted:
            while i > 1:
                wanted = cells[i, places[k] + lanes] + rows[i, 0] - rows[i - 1, 0]
                i -= 1
                if cells[i, places[k]] + profile[k, MI] >= wanted:
                    break
            continue
        wanted -= profile[k, DM]
        while k > 0:
            k -= 1
            if cells[i, places[k]] + profile[k, MD] >= wanted:
                break
            wanted -= profile[k, DD]
    return i - 1, k, last


@kernel
def _bias(profile: np.ndarray, codes: np.ndarray, odds: np.ndarray) -> int:
    """HMMER's null2: what the residues score against the mean of the columns that they match."""
    means, counts, step = np.zeros(STOP, np.float32), np.zeros(STOP + 1), 1 + len(profile) // 200
    for k in range(0, len(profile), step):
        for symbol in range(STOP):
            means[symbol] += odds[np.uint16(profile[k, symbol] - LOWEST)]
    for code in codes:
        counts[code] += 1
    bits, sampled = -float(BIAS_PRIOR_BITS), (len(profile) + step - 1) // step
    for symbol in range(STOP):
        bits += counts[symbol] * np.log2(1e-9 + means[symbol] / sampled)
    return int(UNIT * (max(bits, 0) + np.log2(1 + 2.0 ** -abs(bits))))


@inline
def _continues(domain: np.ndarray, piece: np.ndarray) -> bool:
    """Whether a piece goes on along the profile where a domain left off."""
    shorter = min(domain[LAST] - domain[FIRST], piece[LAST] - piece[FIRST])
    skipped = piece[FIRST] - domain[LAST]
    near = piece[START] - domain[END] < LONGEST_GAP + skipped
    return near and -skipped < shorter / 2 and domain[LAST] < piece[LAST]


@kernel
def find_domains(
    library: tuple, codes: np.ndarray, pairs: tuple, scores: np.ndarray, odds: np.ndarray
) -> np.ndarray:
    """A row of FIELDS for each domain of `profiles[i]` in `codes[starts[i]:stops[i]]`.

    `library` is (columns, offsets), and `pairs` is (profiles, starts, stops), sorted by profile.
    A pair has at least one domain, however poor. Its SCORE lacks `flank_bits`.
    """
    (columns, offsets), (profiles, starts, stops) = library, pairs
    longest, most_cells, most = 1, 0, 0
    for pair in range(len(profiles)):
        size = offsets[profiles[pair] + 1] - offsets[profiles[pair]]
        length = stops[pair] - starts[pair]
        lanes, stripes = shape_of(size, scores)
        longest, most = max(longest, size), most + length
        most_cells = max(
            most_cells, (min(length, max(SLAB, 2 * size)) + 1) * (STATES * stripes + 1) * lanes
        )
    packed = aligned_array(packed_size(longest, scores), np.int16)
    memory = aligned_array(most_cells, np.int16)
    rows, places = np.empty((max(SLAB, 2 * longest) + 1, 2), np.int64), np.empty(longest, np.uint64)
    pieces = np.empty((len(rows), FIELDS), np.int64)
    domains, count = np.empty((min(most, len(profiles) + most // 4), FIELDS), np.int64), 0
    moving = np.log2(3 / (USUAL_LENGTH + 3))
    for pair in range(len(profiles)):
        profile = columns[offsets[profiles[pair]] : offsets[profiles[pair] + 1]]
        lanes, stripes = shape_of(len(profile), scores)
        if pair == 0 or profiles[pair] != profiles[pair - 1]:
            pack(profile, scores, packed)
            for k in range(len(profile)):
                places[k] = k % stripes * STATES * lanes + k // stripes
        entry = round((entry_bits(len(profile)) + moving) * UNIT)
        width = (STATES * stripes + 1) * lanes
        start, first = starts[pair], count
        while start < stops[pair]:
            slab = codes[start : min(start + max(SLAB, 2 * len(profile)), stops[pair])]
            cells = memory[: (len(slab) + 1) * width].reshape(len(slab) + 1, width)
            _fill(packed, stripes, entry, slab, cells, rows)
            # Hits in the second half of a slab may be cut, so the next slab finds them again.
            finished = len(slab) if start + len(slab) == stops[pair] else len(slab) // 2
            i, found, resume = len(slab), 0, finished
            while i > 0 and (i == len(slab) or rows[i, 1] > 0):
                while i > 1 and rows[i - 1, 1] == rows[i, 1]:
                    i -= 1
                begin, low, high = _trace(profile, places, slab, cells, rows, entry, i)
                if begin < finished:
                    score = (
                        rows[i, 1]
                        - max(rows[begin, 1], 0)
                        - _bias(profile[low : high + 1], slab[begin:i], odds)
                    )
                    for field, value in enumerate(
                        (pair, start + begin, start + i, low, high + 1, high + 1 - low, score)
                    ):
                        pieces[found, field] = value
                    found, resume = found + 1, max(resume, i)
                i = begin
            for k in range(found - 1, -1, -1):
                piece, domain = pieces[k], domains[max(count - 1, 0)]
                if (
                    count > first
                    and min(piece[SCORE], domain[SCORE]) > 0
                    and _continues(domain, piece)
                ):
                    domain[COVERED] += piece[LAST] - max(piece[FIRST], domain[LAST])
                    domain[END], domain[LAST] = piece[END], piece[LAST]
                    domain[SCORE] += piece[SCORE]
                elif count < len(domains):
                    for field in range(FIELDS):
                        domains[count, field] = piece[field]
                    count += 1
            start += resume
    return domains[:count]


@kernel
def leaders_of(
    rows: np.ndarray, starts: np.ndarray, stops: np.ndarray, overlap: float
) -> np.ndarray:
    """For each domain, the first one of its protein that claims the same residues, or itself.

    Domains come sorted by protein, best first. Two compete if they share `overlap` of the shorter.
    """
    leaders, taken, count = np.arange(len(rows)), np.empty(len(rows), np.int64), 0
    for i in range(len(rows)):
        if i and rows[i] != rows[i - 1]:
            count = 0
        for other in taken[:count]:
            shared = min(stops[i], stops[other]) - max(starts[i], starts[other])
            if shared > overlap * min(stops[i] - starts[i], stops[other] - starts[other]):
                leaders[i] = other
                break
        if leaders[i] == i:
            taken[count] = i
            count += 1
    return leaders
