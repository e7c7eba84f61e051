"""What a page is made of. All text in these is plain: the templates escape it."""

from base64 import b64encode
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd


class Cell(NamedTuple):
    text: str
    small: str = ""
    strong: bool = False
    colour: str | None = None


@dataclass(frozen=True)
class Picture:
    """`name` is that of its files: the SVG, and the TSV of `numbers`."""

    name: str
    title: str
    svg: bytes
    numbers: pd.DataFrame

    @property
    def address(self) -> str:
        """The picture as a data URL."""
        return f"data:image/svg+xml;base64,{b64encode(self.svg).decode()}"


@dataclass(frozen=True)
class Block:
    """A heading, then whichever of the rest it has, and a caption that says how to read them."""

    heading: str = ""
    caption: str = ""
    header: list[str] = field(default_factory=list)
    rows: list[list[Cell]] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    logos: list[list[tuple[str, Picture]]] = field(default_factory=list)
    facts: list[tuple[str, str]] = field(default_factory=list)
    searchable: list[list[Any]] = field(default_factory=list)
    folded: bool = False

    def figures(self) -> list[Picture]:
        """All pictures and logos."""
        return [*self.pictures, *(logo for stack in self.logos for _, logo in stack)]


def percent(share: float, digits: int = 2) -> str:
    """A share as a percentage, without the sign."""
    return f"{100 * share:.{digits}f}"


def rounded(value: float) -> str:
    """To three figures; a dash for what was not measured."""
    return "–" if pd.isna(value) else f"{float(f'{value:.3g}'):,.10g}"


def p_value(p: float) -> str:
    """A p-value as text. The method that the others are tested against has none."""
    return "–" if pd.isna(p) else "< 0.001" if p < 0.001 else f"{p:.2g}"
