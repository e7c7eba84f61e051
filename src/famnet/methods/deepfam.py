"""DeepFam (Seo et al. 2018): a network of motif filters."""

from famnet.methods.base import Cost
from famnet.methods.network import NetworkMethod
from famnet.networks.settings import MotifSettings


class DeepFam(NetworkMethod):
    title = "DeepFam"
    Settings = MotifSettings
    cost = Cost(0.4, 0.1)

    @staticmethod
    def departures(settings: MotifSettings) -> str:
        loss = "The loss is softmax cross-entropy, as in the authors' code, not Eq. 9."
        if settings.literal:
            return loss
        return (
            f"{loss} Proteins are scanned at their real length, in 8 and 16 bits, and each filter "
            "is standardised from its weights in place of the first batch norm."
        )
