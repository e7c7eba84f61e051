# From raw databases to trained models and a report. See docs/workflow.md.

import os

from snakemake.utils import min_version

from famnet import FamnetError
from famnet.config import NAME, located, read_config

min_version("9.10")


configfile: os.path.join(workflow.basedir, "config", "config.yaml")


try:
    CONFIG = read_config(config)
except FamnetError as error:
    raise WorkflowError(f"config: {error}") from None


wildcard_constraints:
    dataset=NAME,
    method=r"\w+",
    source=r"\w+",
    part=r"final|random/\d+",
    shard=r"\d+",


rule all:
    """Every dataset in `run`, through each of its methods, to the report."""
    input:
        "results/report.html",


include: "workflow/rules/data.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/annotate.smk"
