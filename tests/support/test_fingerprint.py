"""What makes compiled kernels and workflow results stale."""

import shutil
import subprocess
import sys

from conftest import ROOT

KERNEL = """
from famnet.kernels.compiling import kernel
from famnet.kernels.simd import LOWEST

@kernel
def lowest():
    return LOWEST
"""
PROBE = """
from famnet.kernels.probe import lowest
from famnet.methods import METHODS
from famnet.workflow.staleness import code_of
print(lowest(), sum(lowest.stats.cache_hits.values()))
print(*(code_of("network", METHODS[m]) for m in ("deepfam", "famnet")), code_of("filter_dataset"))
"""


def test_code_counts_and_comments_do_not(tmp_path):
    package = shutil.copytree(ROOT / "src/famnet", tmp_path / "src/famnet")
    shutil.copytree(ROOT / "workflow", tmp_path / "workflow")
    (package / "kernels/probe.py").write_text(KERNEL)

    def after(name, old, new):
        text = (package / name).read_text()
        assert old in text
        (package / name).write_text(text.replace(old, new, 1))
        return subprocess.check_output(
            [sys.executable, "-c", PROBE], cwd=package.parent, text=True
        ).split()

    value, hits, *first = after("kernels/simd.py", "", "")
    assert (value, hits) == ("-32768", "0")
    (package / "kernels/probe.py").write_text("# A comment.\n" + KERNEL)
    assert after("kernels/simd.py", '"""', '# A comment.\n"""More words. ') == [
        "-32768",
        "1",
        *first,
    ]
    value, hits, *second = after("kernels/simd.py", "LOWEST = -32768", "LOWEST = -7")
    assert (
        (value, hits) == ("-7", "0") and not set(first[:2]) & set(second) and first[2] == second[2]
    )
    third = after("methods/famnet.py", "import numpy as np", "import numpy as np, os")[2:]
    assert [a == b for a, b in zip(second, third, strict=True)] == [True, False, True]
