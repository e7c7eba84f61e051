"""A quicker start and end, for processes that are famnet's own."""

import atexit
import gc


def collect_rarely() -> None:
    """The collector would walk torch's and numba's objects throughout their import, and at exit."""
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
