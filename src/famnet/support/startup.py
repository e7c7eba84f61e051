"""A quicker start and end, for the command and for workflow jobs."""

import atexit
import gc
import sys


def collect_rarely() -> None:
    """Full collections would walk all of torch's and numba's objects, at import and at exit.

    Young objects are still collected as usual: pyhmmer's hits form cycles that hold megabytes.
    """
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    # Triton prints a page about leaks unless its objects are collected.
    atexit.register(lambda: None if "triton" in sys.modules else gc.freeze())
