"""Assign proteins to families: `famnet.train(...)`, `famnet.load(model).predict(...)`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from famnet.support.errors import FamnetError

if TYPE_CHECKING:
    from famnet.annotation.api import load, train
    from famnet.search.stand_ins import hmmscan, hmmsearch

__all__ = ["FamnetError", "hmmscan", "hmmsearch", "load", "train"]
__version__ = "0.3.0"


def __getattr__(name: str) -> Any:
    # Imported late, so that `famnet --help` does not wait for pandas and numba.
    if name not in __all__:
        raise AttributeError(f"module 'famnet' has no attribute {name!r}")
    module = "search.stand_ins" if name.startswith("hmm") else "annotation.api"
    return getattr(import_module(f"famnet.{module}"), name)
