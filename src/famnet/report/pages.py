"""Rendering a page: one file, with nothing to fetch. All text is escaped."""

from pathlib import Path
from typing import Any

import jinja2

from famnet import __version__
from famnet.report.blocks import Block
from famnet.support.files import staged
from famnet.support.tables import write_table

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("famnet.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["count"] = "{:,}".format
_templates.filters["percent"] = lambda share, digits=1: f"{100 * share:.{digits}f}"


def render(template: str, **values: Any) -> str:
    """Fill in a template."""
    return _templates.get_template(template).render(version=__version__, **values)


def save_figures(blocks: list[Block], folder: Path) -> None:
    """Each figure as SVG, and its numbers as TSV."""
    folder.mkdir(parents=True, exist_ok=True)
    for figure in (figure for block in blocks for figure in block.figures()):
        with staged(folder / f"{figure.name}.svg") as path:
            path.write_bytes(figure.svg)
        write_table([figure.numbers], folder / f"{figure.name}.tsv")
