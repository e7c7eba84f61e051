"""HMMER's main output, written from pyhmmer's TopHits."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any, NamedTuple

from famnet import __version__

HMMER_VERSION = "3.4 (Aug 2023)"  # the one inside pyhmmer 0.12
RULE = "# " + " ".join("-" * 36)
_NO_HITS = "\n   [No hits detected that satisfy reporting thresholds]"
_NO_TARGETS = "\n   [No targets detected that satisfy reporting thresholds]"
_NO_DOMAINS = (
    "   [No individual domains that satisfy reporting thresholds (although complete target did)]\n"
)
_DOMAIN_HEADER = (
    "   #    score  bias  c-Evalue  i-Evalue hmmfrom  hmm to    alifrom  ali to    envfrom  env to"
    "     acc\n ---   ------ ----- --------- --------- ------- -------    ------- -------    "
    "------- -------    ----"
)


class Style(NamedTuple):
    """`width` is 0 for no limit."""

    scan: bool
    accessions: bool
    alignments: bool
    width: int


class Query(NamedTuple):
    """A query, and the size of what it was searched against."""

    name: str
    accession: str
    description: str
    length: int
    targets: int
    target_length: int


def banner(program: str) -> str:
    """The first lines of the output and of the help, from which pipelines read the version."""
    job = (
        "sequence(s) against a profile" if program == "hmmscan" else "profile(s) against a sequence"
    )
    return (
        f"# {program} :: search {job} database\n# HMMER {HMMER_VERSION}; http://hmmer.org/\n"
        f"# Run by famnet {__version__}, through pyhmmer.\n{RULE}"
    )


def table_text(hits: Any, form: str, header: bool = False) -> str:
    """One of pyhmmer's tables: targets, domains or pfam."""
    hits.write(file := BytesIO(), format=form, header=header)
    return file.getvalue().decode(errors="replace")


def _shown(name: str, accession: str | None, style: Style) -> str:
    return accession if style.accessions and accession else name


def _clipped(text: str | None, style: Style, used: int) -> str:
    return (text or "")[: max(32, style.width - used) if style.width else None]


def _target_list(hits: Any, style: Style) -> Iterator[str]:
    width = max([8, *(len(_shown(hit.name, hit.accession, style)) for hit in hits or [])])
    yield f"Scores for complete sequence{'s' * (not style.scan)} (score includes all domains):"
    yield "   --- full sequence ---   --- best 1 domain ---    -#dom-"
    title = "Model" if style.scan else "Sequence"
    yield f"    E-value  score  bias    E-value  score  bias    exp  N  {title:{width}} Description"
    rules = "    ------- ------ -----    ------- ------ -----   ---- --"
    yield f"{rules}  {'-' * 8:{width}} -----------"
    if not (hits and hits.reported):
        yield _NO_HITS
        return
    above = True
    # pyhmmer gives the expected number of domains only in its table.
    for hit, row in zip(hits.reported, table_text(hits, "targets").splitlines(), strict=True):
        if above and not hit.included:
            above = False
            yield "  ------ inclusion threshold ------"
        best, expected = hit.best_domain, row.split()[10]
        yield (
            f"  {hit.evalue:9.2g} {hit.score:6.1f} {hit.bias:5.1f}  {best.i_evalue:9.2g} "
            f"{best.score:6.1f} {best.bias:5.1f}  {expected:>5} {len(hit.domains.reported):2}  "
            f"{_shown(hit.name, hit.accession, style):{width}}  "
            f"{_clipped(hit.description, style, width + 61)}"
        )


def _ends(start: int, end: int, length: int) -> str:
    return f"{start:7} {end:7} {'[' if start == 1 else '.'}{']' if end == length else '.'}"


def alignment_lines(
    alignment: Any, names: tuple[str, str], style: Style, offset: int = 0
) -> Iterator[str]:
    """An alignment in blocks. `offset` is added to the numbers of the residues."""
    model = alignment.hmm_sequence
    target = alignment.target_sequence
    size = len(alignment.hmm_sequence)
    column = alignment.hmm_from
    residue = alignment.target_from + offset
    name_width = max(map(len, names))
    digits = len(str(max(alignment.hmm_to, alignment.target_to + offset)))
    step = max(style.width - name_width - 2 * digits - 5, 40) if style.width else size
    margin = " " * (name_width + digits + 4)
    # pyhmmer gives the lines of structure and reference annotation only in its text.
    annotations = [(line[-size - 3 : -3], line[-2:]) for line in str(alignment).splitlines()[:-4]]

    def numbered(name: str, first: object, letters: str, last: object) -> str:
        return f"  {name:>{name_width}} {first:>{digits}} {letters} {last:<{digits}}"

    for start in range(0, size, step):
        part = slice(start, start + step)
        columns, residues = len(model[part].replace(".", "")), len(target[part].replace("-", ""))
        yield from (f"{margin}{marks[part]} {label}" for marks, label in annotations)
        yield numbered(names[0], column, model[part], column + columns - 1)
        yield margin + alignment.identity_sequence[part]
        first, last = (residue, residue + residues - 1) if residues else "--"
        yield numbered(names[1], first, target[part], last)
        yield f"{margin}{alignment.posterior_probabilities[part]} PP\n"
        column, residue = column + columns, residue + residues


def _domain_lists(hits: Any, query: Query, style: Style) -> Iterator[str]:
    target = "model" if style.scan else "sequence"
    yield f"Domain annotation for each {target}{' (and alignments)' * style.alignments}:"
    if not (hits and hits.reported):
        yield _NO_TARGETS
        return
    accuracies = (row.split()[21] for row in table_text(hits, "domains").splitlines())
    for hit in hits.reported:
        name, domains = _shown(hit.name, hit.accession, style), list(hit.domains.reported)
        yield f">> {name}  {_clipped(hit.description, style, len(name) + 5)}"
        yield _DOMAIN_HEADER if domains else _NO_DOMAINS
        for number, domain in enumerate(domains, 1):
            aligned = domain.alignment
            yield (
                f" {number:3} {'!' if domain.included else '?'} {domain.score:6.1f} "
                f"{domain.bias:5.1f} {domain.c_evalue:9.2g} {domain.i_evalue:9.2g} "
                f"{_ends(aligned.hmm_from, aligned.hmm_to, aligned.hmm_length)} "
                f"{_ends(aligned.target_from, aligned.target_to, aligned.target_length)} "
                f"{_ends(domain.env_from, domain.env_to, aligned.target_length)} {next(accuracies)}"
            )
        if domains:
            yield "\n  Alignments for each domain:" * style.alignments
        names = _shown(query.name, query.accession, style), name
        for number, domain in enumerate(domains if style.alignments else [], 1):
            yield (
                f"  == domain {number}  score: {domain.score:.1f} bits;  "
                f"conditional E-value: {domain.c_evalue:.2g}"
            )
            yield from alignment_lines(
                domain.alignment, (names[1], names[0]) if style.scan else names, style
            )


def _statistics(hits: Any, query: Query, style: Style, options: dict[str, Any]) -> Iterator[str]:
    """HMMER's counts of what passed each filter are left out: most pairs never reach them."""
    sizes = [(1, query.length), (query.targets, query.target_length)]
    sequences, models = sizes if style.scan else sizes[::-1]
    lines = [
        f"{'Target' if style.scan else 'Query'} model(s):".ljust(29)
        + f"{models[0]:15}  ({models[1]} nodes)",
        ("Query sequence(s):" if style.scan else "Target sequences:").ljust(29)
        + f"{sequences[0]:15}  ({sequences[1]} residues searched)",
    ]
    yield "Internal pipeline statistics summary:\n" + "-" * 37
    yield from lines[::-1] if style.scan else lines
    for label, name, counted, meaning in (
        ("Initial search space (Z):", "Z", query.targets, "actual number of targets"),
        (
            "Domain search space  (domZ):",
            "domZ",
            len(hits.reported) if hits else 0,
            "number of targets reported over threshold",
        ),
    ):
        origin = f"as set by --{name} on cmdline" if options.get(name) else meaning
        yield f"{label:29}{options.get(name) or counted:15.0f}  [{origin}]"


def query_text(hits: Any, query: Query, style: Style, options: dict[str, Any]) -> str:
    """One query's part of the main output. `hits` may be None."""
    lines = [f"Query:       {query.name}  [{'L' if style.scan else 'M'}={query.length}]"]
    lines += [f"Accession:   {query.accession}"] * bool(query.accession)
    lines += [f"Description: {query.description}"] * bool(query.description)
    lines += [*_target_list(hits, style), "\n", *_domain_lists(hits, query, style), "\n"]
    return "\n".join([*lines, *_statistics(hits, query, style, options), "//\n"])
