"""Values for a rule's `params` that change when its results are out of date."""

import inspect
from pathlib import Path

from famnet.methods import METHODS
from famnet.methods.base import Method
from famnet.support.fingerprint import fingerprint, parse_module
from famnet.support.shipped import pipeline_folder


def code_of(script: str, method: type[Method] | None = None) -> str:
    """A checksum of the code that a script runs. Of all methods, only `method` counts."""
    files = {other: Path(inspect.getfile(other)) for other in METHODS.values()}
    roots = [pipeline_folder() / "workflow" / "scripts" / f"{script}.py"]
    if method:
        roots.append(files[method])
        # A method may build on another one, which the registry's imports must not hide.
        roots += parse_module(files[method])[1]
    return fingerprint(*roots, ignored=frozenset(files.values()))
