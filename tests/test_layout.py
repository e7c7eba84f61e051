"""Imports run one way, and names do not collide."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest
from conftest import ROOT

LAYERS = [
    "support", "kernels", "sequences", "datasets", "hmm", "search", "networks", "methods", "model",
    "annotation evaluation motifs", "report", "workflow", "cli", "__init__.py __main__.py",
]  # fmt: skip
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
PACKAGE = ROOT / "src" / "famnet"
TREES = {path: ast.parse(path.read_text()) for path in PACKAGE.rglob("*.py")}


def layer(path):
    return path.relative_to(PACKAGE).parts[0]


def imported(path, tree):
    """The package's files that a tree imports, in any form and at any depth."""
    for node in ast.walk(tree):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.names[0].name != "__version__":
            base = path.relative_to(PACKAGE.parent).parts[: -node.level] if node.level else ()
            module = node.module.split(".") if node.module else []
            names = [[*base, *module, alias.name] for alias in node.names]
        for parts in (parts for parts in names if parts[0] == "famnet"):
            places = [PACKAGE.parent.joinpath(*parts[:n]) for n in range(len(parts), 0, -1)]
            files = (
                f for place in places for f in (place.with_suffix(".py"), place / "__init__.py")
            )
            yield next(file for file in files if file in TREES)


@pytest.mark.parametrize(
    "line",
    [
        "import famnet.cli.train as t", "from famnet.cli import train",
        "from ..cli.train import run",
        "def f():\n    from famnet.cli.train import run",
    ],
)  # fmt: skip
def test_every_form_of_import_is_seen(line):
    assert list(imported(PACKAGE / "hmm/build.py", ast.parse(line))) == [PACKAGE / "cli/train.py"]


def test_a_folder_imports_only_from_those_below_it():
    for path, tree in TREES.items():
        for used in imported(path, tree):
            assert layer(used) == layer(path) or LEVEL[layer(used)] < LEVEL[layer(path)], (
                path,
                used,
            )


def test_there_is_no_cycle():
    graph = {path: set(imported(path, tree)) for path, tree in TREES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(TREES)


def test_only_a_method_and_its_network_share_a_name():
    owners = defaultdict(set)
    for path, tree in TREES.items():
        classes = [node.name for node in tree.body if isinstance(node, ast.ClassDef)]
        for name in [path.stem, *classes]:
            if name[0] != "_" and layer(path) != "cli":  # a command is named after what it runs
                owners[name].add(path)
    for name, paths in owners.items():
        layers = set(map(layer, paths))
        assert len(paths) == 1 or layers == {"methods", "networks"} or name == "Scanner", name


def test_tests_mirror_the_package():
    folders = {path.parent.name for path in ROOT.glob("tests/*/test_*.py")} - {"system"}
    assert folders <= set(LEVEL)
