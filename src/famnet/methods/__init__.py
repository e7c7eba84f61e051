"""The methods, by name. Importing one is quick: torch is loaded only when it is used."""

from famnet.errors import FamnetError
from famnet.methods.base import Method
from famnet.methods.deepfam import DeepFam
from famnet.methods.famnet import Famnet
from famnet.methods.phmm import ProfileHmms

METHODS: dict[str, type[Method]] = {"famnet": Famnet, "deepfam": DeepFam, "phmm": ProfileHmms}


def method_named(name: str) -> type[Method]:
    if name not in METHODS:
        raise FamnetError(f"there is no method {name!r}; choose from {', '.join(METHODS)}")
    return METHODS[name]
