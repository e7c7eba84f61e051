"""Starting Snakemake on the Snakefile that comes with famnet."""

import sys
from pathlib import Path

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


def snakemake_command(arguments: list[str]) -> list[str]:
    """The command that runs the workflow with Snakemake's `arguments`."""
    given = map(_expanded, ["", *arguments], arguments)
    return [sys.executable, "-m", "snakemake", "-s", str(pipeline_folder() / "Snakefile"), *given]
