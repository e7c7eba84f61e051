"""Imports run one way."""

import re

from conftest import ROOT

ORDER = [
    "errors", "startup", "files", "tables", "runtime", "machine", "settings",
    "sequences", "kernels",
    "diamond", "sources", "splits", "profiles", "networks", "methods", "model", "annotation",
    "evaluation", "motifs", "config", "report", "costs", "commands", "jobs", "cli",
    "__init__", "__main__",
]  # fmt: skip


def test_a_module_imports_only_those_before_it():
    package = ROOT / "src" / "famnet"
    for path in package.rglob("*.py"):
        own = path.relative_to(package).parts[0].removesuffix(".py")
        for used in re.findall(r"from famnet\.(\w+)", path.read_text()):
            assert ORDER.index(used) <= ORDER.index(own), f"{path} imports {used}"
            assert own != "kernels" or used == "kernels"
