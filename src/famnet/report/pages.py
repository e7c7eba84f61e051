"""Rendering a page: one file, with no script and nothing to fetch. All text is escaped."""

from typing import Any

import jinja2

from famnet import __version__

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
    return _templates.get_template(template).render(version=__version__, **values)
