"""Assign proteins to families: `famnet.train(...)`, `famnet.load(folder).predict(...)`."""

from typing import TYPE_CHECKING, Any

from famnet.support.errors import FamnetError

if TYPE_CHECKING:
    from famnet.annotation.api import load, train

__all__ = ["FamnetError", "load", "train"]
__version__ = "0.2.1"


def __getattr__(name: str) -> Any:
    # Imported late, so that `famnet --help` does not wait for pandas and numba.
    if name in ("load", "train"):
        from famnet.annotation import api

        return getattr(api, name)
    raise AttributeError(f"module 'famnet' has no attribute {name!r}")
