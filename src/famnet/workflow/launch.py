"""Starting Snakemake on the Snakefile that comes with famnet."""

import os
import subprocess
import sys
from pathlib import Path

from famnet.support.files import cache_home
from famnet.support.shipped import expand_shipped, pipeline_folder


def _expanded(before: str, argument: str) -> str:
    """Expand `famnet:PATH`. The profile `slurm` is famnet's, unless the user has one so named."""
    option, equals, value = (
        argument.rpartition("=") if argument.startswith("--") else ("", "", argument)
    )
    if (option or before) == "--profile" and value in ("slurm", "profiles/slurm"):
        places = Path(value), Path.home() / ".config/snakemake" / value
        value = value if any(map(Path.exists, places)) else "famnet:profiles/slurm"
    return option + equals + expand_shipped(value)


def run_snakemake(arguments: list[str]) -> int:
    """Run the workflow with Snakemake's `arguments`, and return its exit status."""
    given = map(_expanded, ["", *arguments], arguments)
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "-s",
        str(pipeline_folder() / "Snakefile"),
        *given,
    ]
    # Snakemake fails without a cache folder, and HOME may be read-only.
    with subprocess.Popen(
        command, env=os.environ | {"XDG_CACHE_HOME": str(cache_home())}
    ) as process:
        try:
            return process.wait()
        finally:
            process.wait()  # after a signal, Snakemake cancels its jobs
