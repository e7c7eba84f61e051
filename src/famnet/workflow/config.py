"""The workflow's configuration, checked before any job starts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from famnet.evaluation.experiment import Count, Experiment
from famnet.search.diamond import find_diamond
from famnet.support.settings import Settings, checked, setting
from famnet.support.shipped import expand_shipped


@dataclass(frozen=True, kw_only=True)
class TimingConfig(Settings):
    trials: Count
    sequences: Count


@dataclass(frozen=True, kw_only=True)
class MotifsConfig(Settings):
    top: Count
    active: float = field(metadata={"gt": 0, "le": 1})
    prosite: dict[str, str | None]
    meme: dict[str, str | None]


@dataclass(frozen=True, kw_only=True)
class AnnotateConfig(Settings):
    model: str | None = None
    inputs: tuple[str, ...] = ()
    mode: Literal["fast", "balanced", "thorough"] | None = None
    min_confidence: float | None = setting(None, ge=0, le=1)
    align: bool = False
    genes: Literal["genome", "metagenome", "cds"] | None = None
    thresholds: str | None = None
    clans: str | None = None
    names: str | None = None


@dataclass(frozen=True, kw_only=True)
class Config(Experiment):
    timing: TimingConfig
    motifs: MotifsConfig
    annotate: AnnotateConfig
    shards: Count
    threads: Count


def read_config(values: Mapping[str, Any]) -> Config:
    """Check every setting, and that the programs which the run needs are there."""
    config = checked(Config, values, "")
    named = [
        name
        for dataset in config.datasets.values()
        for name in (*dataset.methods, *dataset.max_tasks)
    ]
    for method in dict.fromkeys([*config.methods, *named]):
        if not config.external(method):
            config.checked_settings(method)
    for method in {method for _, _, method in config.evaluations() if not config.external(method)}:
        config.method_class(method).require(config.checked_settings(method))
    if config.needs_diamond():
        find_diamond()
    return config


def user_path(path: str | None) -> str | None:
    """Expand `~` and `famnet:` in a path from the config."""
    return path and str(Path(expand_shipped(path)).expanduser())
