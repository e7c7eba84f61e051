"""What a job runs on, and what it has used."""

import platform
import re
import resource
import sys
from pathlib import Path

OWNERS = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN


def processor() -> str:
    """The CPU's model name."""
    listing = Path("/proc/cpuinfo")
    name = listing.exists() and re.search(r"model name\s*: (.*)", listing.read_text())
    return name[1] if name else platform.processor() or platform.machine()


def cpu_seconds() -> float:
    """Of all threads, and of the programs that this process has waited for."""
    return sum(sum(resource.getrusage(owner)[:2]) for owner in OWNERS)


def peak_megabytes() -> float:
    """The peak memory of this process, or of a program that it ran."""
    peak = max(resource.getrusage(owner).ru_maxrss for owner in OWNERS)
    return peak / 1024 ** (2 if sys.platform == "darwin" else 1)
