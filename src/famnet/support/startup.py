"""How the command and workflow jobs start and end."""

import atexit
import gc
import os
import signal
import sys
import threading
from contextlib import suppress

GRACE_SECONDS = 3


def collect_rarely() -> None:
    """Full collections would walk all of torch's and numba's objects, at import and at exit.

    Young objects are still collected as usual: pyhmmer's hits form cycles that hold megabytes.
    """
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    # Triton prints a page about leaks unless its objects are collected.
    atexit.register(lambda: None if "triton" in sys.modules else gc.freeze())


def _signal_descendants(number: int) -> None:
    import psutil

    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.send_signal(number)


def stop_on_sigterm() -> None:
    """On SIGTERM, clean up and exit. Threads and programs that do not stop in time are killed."""

    def kill() -> None:
        _signal_descendants(signal.SIGKILL)
        os._exit(128 + signal.SIGTERM)

    def stop(*_: object) -> None:
        timer = threading.Timer(GRACE_SECONDS, kill)
        timer.daemon = True
        timer.start()
        _signal_descendants(signal.SIGINT)  # on SIGTERM, Snakemake would wait for its jobs
        sys.exit(128 + signal.SIGTERM)

    signal.signal(signal.SIGTERM, stop)
