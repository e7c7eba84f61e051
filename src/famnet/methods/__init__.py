"""The methods, by name. Importing one is quick: torch is loaded only when it is used."""

from famnet.methods.base import Method
from famnet.methods.best_hit import BestHit
from famnet.methods.blstm import Blstm
from famnet.methods.convres import ConvRes
from famnet.methods.deepfam import DeepFam
from famnet.methods.esm import Esm
from famnet.methods.famnet import Famnet
from famnet.methods.kmer_lr import KmerRegression
from famnet.methods.phmm import ProfileHmms
from famnet.methods.protvec_lr import ProtVecRegression
from famnet.support.errors import FamnetError

METHODS: dict[str, type[Method]] = {
    "famnet": Famnet,
    "deepfam": DeepFam,
    "phmm": ProfileHmms,
    "kmer_lr": KmerRegression,
    "protvec_lr": ProtVecRegression,
    "convres": ConvRes,
    "blstm": Blstm,
    "esm": Esm,
    "best_hit": BestHit,
}


def method_named(name: str) -> type[Method]:
    """A method's class."""
    if name not in METHODS:
        raise FamnetError(f"there is no method {name!r}; choose from {', '.join(METHODS)}")
    return METHODS[name]
