# From raw databases to trained models and a report. See docs/workflow.md.

import os

from snakemake.utils import min_version

from famnet import FamnetError
from famnet.evaluation.experiment import NAME, PAPERS_NETWORK, REMOTE
from famnet.workflow import costs
from famnet.workflow.config import read_config, user_path

min_version("9.27")


configfile: os.path.join(workflow.basedir, "config", "config.yaml")


try:
    CONFIG = read_config(config)
except FamnetError as error:
    raise WorkflowError(f"config: {error}") from None


include: "workflow/rules/resources.smk"


wildcard_constraints:
    dataset=NAME,
    method=NAME,
    source=r"\w+",
    split=r"random|cluster|open|holdout",
    part=r"final|(?:random|cluster|open|holdout)/\d+",
    shard=r"\d+",
    shards=r"\d+",


rule all:
    """Every dataset in `run`, through each of its methods, to the report."""
    input:
        "results/report.html",


include: "workflow/rules/data.smk"
include: "workflow/rules/splits.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/predict.smk"
include: "workflow/rules/remote.smk"
include: "workflow/rules/exchange.smk"
include: "workflow/rules/analyses.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/annotate.smk"
