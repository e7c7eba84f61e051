"""The filters that set some proteins apart from a model's families, with their best windows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from famnet.methods import method_named
from famnet.methods.deepfam import MotifSettings
from famnet.model.store import StoredModel
from famnet.motifs.matrix import Motif
from famnet.sequences.alphabet import UNKNOWN
from famnet.sequences.packed import Packed
from famnet.sequences.variation import shuffled
from famnet.support.errors import FamnetError

SHUFFLES = 400
BY_CHANCE = 0.05  # a filter is active above the score that this share of shuffles reaches


@dataclass(frozen=True)
class Scan:
    """Each filter's activation and best window's start, as [protein, filter]."""

    sequences: Packed
    activation: np.ndarray
    start: np.ndarray
    active: np.ndarray


class MotifFilters:
    def __init__(self, stored: StoredModel) -> None:
        from famnet.kernels import scan_cpu
        from famnet.networks.restoring import trained_network

        settings = method_named(stored.info["method"]).Settings(**stored.info["settings"])
        if not isinstance(settings, MotifSettings) or stored.arrays is None:
            raise FamnetError(
                f"a {stored.info['method']} model has no motif filters; use famnet or deepfam"
            )
        table, self._shift = trained_network(stored.arrays, settings, "cpu").filters()
        self._kernel = scan_cpu.Scanner(table, tuple(settings.widths))
        self.widths = np.repeat(settings.widths, settings.filters)
        self.usual = stored.arrays["mean"]

    def _best(self, sequences: Packed) -> tuple[np.ndarray, np.ndarray]:
        import torch

        codes, offsets = map(torch.from_numpy, (sequences.codes, sequences.offsets))
        best, start = self._kernel.scan(codes, offsets, locate=True)
        return (best + self._shift).flatten(1).relu().numpy(), start.flatten(1).numpy()

    def scan(self, sequences: Packed, rng: np.random.Generator) -> Scan:
        """The best of hundreds of windows is nearly always positive, so that is no test."""
        activation, start = self._best(sequences)
        copies = sequences.take(np.resize(rng.permutation(len(sequences)), SHUFFLES))
        chance = np.quantile(self._best(shuffled(copies, rng))[0], 1 - BY_CHANCE, 0)
        return Scan(sequences, activation, start, activation > chance)

    def ranked(self, scan: Scan, top: int, least_active: float) -> pd.DataFrame:
        """By `contrast`: the activation above that in the model's families, in standard deviations.

        What all filters gain alike, as from a protein's length, is taken off.
        """
        contrast = scan.activation.mean(0) - self.usual
        table = pd.DataFrame({"width": self.widths, "active": scan.active.mean(0)})
        table = table.assign(contrast=contrast - np.median(contrast)).rename_axis("filter")
        table = table[(table.active >= least_active) & (table.contrast > 0)]
        return table.nlargest(top, "contrast").reset_index()

    def sites(self, scan: Scan, number: int) -> tuple[np.ndarray, Packed]:
        """The proteins in which a filter is active, and its window in each."""
        rows = np.flatnonzero(scan.active[:, number])
        start = scan.start[rows, number]
        return rows, scan.sequences.cut(rows, start, start + self.widths[number])

    def motif(self, scan: Scan, number: int) -> Motif:
        """The residue frequencies in a filter's best windows."""
        windows, width = self.sites(scan, number)[1], self.widths[number]
        codes = np.full((len(windows), width), UNKNOWN)  # a window may pass the protein's end
        codes[np.arange(width) < windows.lengths[:, None]] = windows.codes
        return Motif.of(f"filter_{number}", codes)
