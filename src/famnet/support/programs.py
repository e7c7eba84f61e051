"""Running an outside program."""

import subprocess
from pathlib import Path

from famnet.support.errors import FamnetError


def run_program(*command: object, folder: Path | None = None, stdin: str = "") -> str:
    """Run a program and return its standard output. A failure becomes a one-line error."""
    words = list(map(str, command))
    done = subprocess.run(words, cwd=folder, input=stdin, capture_output=True, text=True)
    if done.returncode:
        cause = " ".join(done.stderr.split()) or f"exit status {done.returncode}"
        raise FamnetError(f"{Path(words[0]).name} failed: {cause}")
    return done.stdout
