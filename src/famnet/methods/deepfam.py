"""DeepFam (Seo et al. 2018): a network of motif filters."""

from typing import Any, ClassVar

import numpy as np

from famnet.methods.base import Calls, Method, Parts
from famnet.methods.evidence import network_features, network_matches
from famnet.networks.examples import Emitter, Examples
from famnet.networks.settings import MotifSettings
from famnet.profiles.library import Library
from famnet.sequences.packed import Packed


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
    def departures(settings: Any) -> str:
        loss = "the loss is softmax cross-entropy, as in the authors' code, not Eq. 9."
        if settings.literal:
            return loss
        return (
            f"{loss} Proteins are scanned at their real length, in 8 and 16 bits, and each filter "
            "is standardised from its weights in place of the first batch norm."
        )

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
        if profiles is not None and settings.emitted:
            emissions = (np.asarray(profiles.hmm(f).match_emissions)[1:] for f in range(families))
            emitter = Emitter.of(emissions, np.random.default_rng(seed))
        return classifier.fit(
            Examples(sequences, labels, families, emitter), settings, seed, device
        )

    def call(self, sequences: Packed, mode: str, hidden: np.ndarray | None = None) -> Calls:
        reading = self.classifier.read(sequences, hidden)
        best = network_matches(reading.log_p, reading.log_p.argmax(1)[:, None])[:, 0]
        return Calls(best, network_features(best, reading, sequences, self.parts.families))
