"""A checksum of source code, which tells when compiled kernels and workflow results are stale.

It covers a file and every famnet module that it imports. Comments and docstrings do not count.
"""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def _module_file(name: str) -> Path | None:
    path = PACKAGE.parent.joinpath(*name.split("."))
    return next(filter(Path.exists, [path.with_suffix(".py"), path / "__init__.py"]), None)


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        yield statement
        for block in "body", "orelse", "finalbody", "handlers":
            yield from _statements(getattr(statement, block, []))


@cache
def parse_module(path: Path) -> tuple[str, frozenset[Path]]:
    """A file's syntax tree as text, and the famnet files that it imports."""
    tree, names = ast.parse(path.read_bytes()), []
    for node in _statements(tree.body):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = None  # a docstring
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                names.append(submodule if _module_file(submodule) else str(node.module))
    files = (_module_file(name) for name in names if name.startswith("famnet."))
    return ast.dump(tree).replace("Expr(value=Constant(value=None)), ", ""), frozenset(
        filter(None, files)
    )


@cache
def fingerprint(*paths: Path, ignored: frozenset[Path] = frozenset()) -> str:
    """The checksum of some files and of all that they import, except `ignored` imports."""
    reached, waiting = set[Path](), list(paths)
    while waiting:
        reached.add(path := waiting.pop())
        waiting += parse_module(path)[1] - reached - ignored
    trees = sorted(parse_module(path)[0] for path in reached)
    data = filter(
        Path.exists, (path.with_suffix(".json") for path in reached)
    )  # a module's numbers
    trees += sorted(path.read_text() for path in data)
    return hashlib.sha256("".join(trees).encode()).hexdigest()[:16]
