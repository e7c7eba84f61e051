"""The log, and progress bars."""

import logging
import sys
from typing import Any

from tqdm import tqdm

log = logging.getLogger("famnet")


def progress(description: str, **options: Any) -> tqdm:
    """A bar with the time left, shown if famnet's log is. In a file it updates rarely."""
    interval = 0.2 if sys.stderr.isatty() else 20
    return tqdm(
        desc=description,
        disable=not log.isEnabledFor(logging.INFO),
        delay=0.5 if sys.stderr.isatty() else 2,
        mininterval=interval,
        maxinterval=10 * interval,
        **options,
    )
