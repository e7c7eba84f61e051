"""The files that come with famnet: the Snakefile, configs, profiles and the demo."""

from pathlib import Path

PREFIX = "famnet:"


def pipeline_folder() -> Path:
    """The folder with the Snakefile: inside an installed package, or the checkout."""
    package = Path(__file__).parents[1]
    return package / "pipeline" if (package / "pipeline").is_dir() else package.parents[1]


def expand_shipped(path: str) -> str:
    """Turn `famnet:PATH` into the path of that shipped file. Other text is returned as it is."""
    return str(pipeline_folder() / path.removeprefix(PREFIX)) if path.startswith(PREFIX) else path
