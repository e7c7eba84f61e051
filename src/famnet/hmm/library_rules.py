"""The files that say which hits of a library count: KOfam's thresholds and Pfam's clans."""

import math
import re
from typing import NamedTuple

from famnet.support.delimited import read_with_header
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath
from famnet.support.text import open_text


class Threshold(NamedTuple):
    """`bits` is infinite for a KO that is never assigned."""

    bits: float
    by_domain: bool
    definition: str


class Clans(NamedTuple):
    """Each family's clan, and the pairs of families of which one may lie inside the other."""

    clan: dict[str, str]
    nested: set[frozenset[str]]


def read_thresholds(path: StrPath) -> dict[str, Threshold]:
    """KofamScan's `ko_list`."""
    header, rows = read_with_header(path, ["knum", "threshold"])
    if header is None:
        raise FamnetError(f"{path} is not a ko_list: it has no header with knum and threshold")
    thresholds = {}
    for line, cells in rows:
        row = dict(zip(header, cells, strict=False))
        try:
            text = row.get("threshold", "").replace(",", ".")
            bits = math.inf if text in ("-", "") else float(text)
        except ValueError:
            bits = math.nan
        if math.isnan(bits) or "threshold" not in row:
            raise FamnetError(f"{path}, line {line}: the threshold is neither a number nor -")
        if (kind := row.get("score_type", "").lower()) not in ("full", "domain", "-", ""):
            raise FamnetError(f"{path}, line {line}: the score type is neither full nor domain")
        thresholds[row["knum"]] = Threshold(bits, kind == "domain", row.get("definition", ""))
    return thresholds


def read_clans(path: StrPath) -> Clans:
    """`Pfam-A.hmm.dat`."""
    clans, name = Clans({}, set()), None
    with open_text(path) as file:
        for tag, value in re.findall(r"(?m)^\s*#=GF\s+(ID|CL|NE)\s+(\S+)", file.read()):
            if tag == "ID":
                name = value
            elif name and tag == "CL":
                clans.clan[name] = value
            elif name:
                clans.nested.add(frozenset([name, value]))
    if name is None:
        raise FamnetError(f"{path} is not Pfam-A.hmm.dat: it has no line #=GF ID")
    return clans
