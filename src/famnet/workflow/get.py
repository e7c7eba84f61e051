"""`famnet get`: a library is downloaded and prepared, and the COG model is made by the workflow."""

import json
import shutil
from pathlib import Path

from famnet.annotation.annotator import Annotator
from famnet.annotation.api import load
from famnet.datasets.libraries import data_folder, fetch_library
from famnet.model.directory import check_target
from famnet.model.store import StoredModel
from famnet.support.errors import FamnetError
from famnet.support.files import WORK_PREFIX, StrPath
from famnet.support.progress import log
from famnet.support.threads import usable_threads
from famnet.workflow.launch import run_snakemake

COG_MODEL = "results/models/cog-2024/famnet/final"
# Rough estimates, from models of at most 2,597 small families: see docs/clusters.md.
COG_CORE_HOURS = 2.5
COG_DISK_GB = 15


def _train_cog(folder: Path, mirror: str | None) -> None:
    check_target(folder, force=True)
    threads, work = usable_threads(), folder / f"{WORK_PREFIX}workflow"
    log.info(
        f"Training on COG 2024 may take about {COG_CORE_HOURS / min(threads, 8):.1f} "
        f"hours on these {threads} cores, plus the download, and {COG_DISK_GB} GB of disk in "
        f"{folder}. If it stops, the same command goes on from there."
    )
    work.mkdir(parents=True, exist_ok=True)
    place = mirror if mirror is None or "://" in mirror else str(Path(mirror).resolve())
    (config := work / "config.json").write_text(
        json.dumps({"mirror": place, "run": ["cog-2024"], "shards": 1 + threads // 8})
    )
    options = "--directory", str(work), "--cores", "all", "--resources", "gpu=1", "--quiet", "rules"
    if run_snakemake([COG_MODEL, *options, "--configfile", str(config)]):
        raise FamnetError("the workflow failed; the messages above say where")
    StoredModel.load(work / COG_MODEL).save(folder, force=True)
    shutil.rmtree(work)


def get(name: str, to: StrPath | None, mirror: str | None) -> Annotator:
    """Fetch `name` into the folder `to`, or the user's data folder, and open it."""
    folder = (Path(to) if to else data_folder(name)).resolve()
    if name == "cog":
        _train_cog(folder, mirror)
    else:
        fetch_library(name, folder, mirror)
    return load(folder, "cpu")
