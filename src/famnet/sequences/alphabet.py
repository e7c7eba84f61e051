"""Residue letters, their codes, and what is known about them before any training."""

import numpy as np

RESIDUES = "ACDEFGHIKLMNPQRSTVWY"  # HMMER's order
LETTERS = RESIDUES + "XBZJ"  # a letter's code is its place here
UNKNOWN = LETTERS.index("X")
AMBIGUOUS = {"B": "DN", "Z": "EQ", "J": "IL"}

# Robinson and Robinson's (1991) frequencies, which BLAST also uses.
BACKGROUND = np.array([
    0.07805, 0.01925, 0.05364, 0.06295, 0.03856, 0.07377, 0.02199, 0.05142, 0.05744, 0.09019,
    0.02243, 0.04487, 0.05203, 0.04264, 0.05129, 0.07120, 0.05841, 0.06441, 0.01330, 0.03216,
])  # fmt: skip

# For bytes.translate. U and O, too rare to learn, become X.
ENCODE = bytes(LETTERS.index(chr(b)) if chr(b) in LETTERS else UNKNOWN for b in range(256))
HMMER_ENCODE = bytes.maketrans(b"UO", b"CK").translate(ENCODE)  # HMMER scores U as C, and O as K
DECODE = LETTERS.encode().ljust(256, b"X")


def one_hot() -> np.ndarray:
    """DeepFam's Eq. 1, as [letter, 20 residues and X]: B, Z and J are half of two residues."""
    rows = np.eye(len(LETTERS), UNKNOWN + 1, dtype=np.float32)
    for letter, pair in AMBIGUOUS.items():
        rows[LETTERS.index(letter), [RESIDUES.index(residue) for residue in pair]] = 0.5
    return rows


def blosum62() -> np.ndarray:
    """Substitution scores in half bits, as [residue, residue]."""
    from Bio.Align import substitution_matrices

    matrix = substitution_matrices.load("BLOSUM62")
    return np.array([[matrix[a][b] for b in RESIDUES] for a in RESIDUES], np.float32)


def similarity() -> np.ndarray:
    """Centred, unit-length BLOSUM62 rows, as [letter, 20]. X is zero."""
    rows = blosum62()
    rows -= rows.mean(1, keepdims=True)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return one_hot()[:, :UNKNOWN] @ rows
