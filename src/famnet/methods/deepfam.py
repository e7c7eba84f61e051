"""DeepFam (Seo et al. 2018): a network of motif filters."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from famnet.errors import FamnetError
from famnet.methods.base import Calls, Method, Parts
from famnet.methods.evidence import network_features
from famnet.networks.examples import Emitter, Examples
from famnet.networks.settings import MotifSettings
from famnet.profiles.library import NETWORK, Library, no_matches
from famnet.sequences.packed import Packed

if TYPE_CHECKING:
    from famnet.networks.classifier import Reading


class DeepFam(Method):
    title = "DeepFam"
    Settings: ClassVar[type] = MotifSettings
    stages: ClassVar[tuple[str, ...]] = ("network",)
    modes: ClassVar[tuple[str, ...]] = ("fast",)

    def __init__(self, parts: Parts, settings: Any, device: str) -> None:
        from famnet.networks.classifier import Classifier

        super().__init__(parts, settings, device)
        assert parts.network is not None
        self.classifier = Classifier(parts.network, settings, device)

    @staticmethod
    def fit_network(
        sequences: Packed,
        labels: np.ndarray,
        profiles: Library | None,
        settings: Any,
        seed: int,
        device: str,
    ) -> dict[str, np.ndarray]:
        from famnet.networks import classifier

        families, emitter = int(labels.max()) + 1, None
        if settings.emitted:
            if profiles is None:
                raise FamnetError("emitted needs profiles, and this method builds none")
            emissions = (np.asarray(profiles.hmm(f).match_emissions)[1:] for f in range(families))
            emitter = Emitter.of(emissions, np.random.default_rng(seed))
        return classifier.fit(Examples(sequences, labels, families, emitter), settings, seed, device)

    @staticmethod
    def likeliest(reading: "Reading", count: int) -> np.ndarray:
        """MATCHes for each protein's likeliest families, best first."""
        import torch

        top = torch.from_numpy(reading.log_p).topk(min(count, reading.log_p.shape[1]))
        matches = no_matches(tuple(top.indices.shape))
        matches["family"], matches["log_p"] = top.indices.numpy(), top.values.numpy()
        matches["evidence"] = NETWORK
        return matches

    def call(self, sequences: Packed, mode: str, hidden: np.ndarray | None = None) -> Calls:
        reading = self.classifier.read(sequences, hidden)
        best = self.likeliest(reading, 1)[:, 0]
        return Calls(best, network_features(best, reading, sequences, self.parts.families))
