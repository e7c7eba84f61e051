"""Compiling with numba. This is the one module that uses numba's private names."""

import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numba
from numba import extending
from numba.core import caching, cgutils

from famnet.support.fingerprint import fingerprint

__all__ = ["cgutils", "cpu_features", "inline", "intrinsic", "kernel"]

intrinsic: Any = extending.intrinsic  # its stubs count the typing context as an argument
inline: Any = numba.njit(inline="always")


class _Cache(caching.FunctionCache):
    """numba's cache watches one file, comments included. This one follows the code's imports."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        source = Path(function.__code__.co_filename)
        name = f"{source.stem}.{function.__name__}.{sys.implementation.cache_tag}"
        self._cache_file = caching.IndexDataCacheFile(self.cache_path, name, fingerprint(source))

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError):  # a full disk need not end the run
            super().save_overload(*arguments)


def kernel(function: Any = None, **options: Any) -> Any:
    """Compile a function on first use, without the GIL, and keep its machine code on disk."""
    if function is None:
        return partial(kernel, **options)
    compiled: Any = numba.njit(nogil=True, **options)(function)
    with suppress(RuntimeError):  # no folder can be written: each run then compiles afresh
        compiled._cache = _Cache(function)
    return compiled


def cpu_features(context: Any) -> tuple[str, str]:
    """The target that is being compiled for, and its features, such as `+avx2`."""
    target, _, features = context.codegen().magic_tuple()
    return target, features
