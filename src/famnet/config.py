"""The workflow's configuration, checked before any job starts."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from famnet.errors import FamnetError
from famnet.methods import METHODS, method_named
from famnet.profiles.align import find_muscle
from famnet.profiles.settings import ProfileSettings
from famnet.settings import Settings, checked, setting
from famnet.sources.releases import RELEASES

NAME = r"[A-Za-z0-9][\w.+-]*"  # of a dataset, which becomes a folder
SHIPPED = "famnet:"  # starts the path of a file that comes with famnet


@dataclass(frozen=True, kw_only=True)
class DatasetConfig(Settings):
    source: str
    fasta: str | None = None
    labels: str | None = None
    families: str | None = None
    background: str | None = None
    max_length: int | None = setting(None, ge=1)
    min_family_size: int = setting(1, ge=1)
    folds: int = setting(3, ge=2, le=1000)
    methods: tuple[str, ...] = setting(("famnet",), min_length=1)

    def __post_init__(self) -> None:
        if self.source not in (sources := [*RELEASES, "files"]):
            raise ValueError(f"source must be one of {', '.join(sources)}")
        given = bool(self.fasta), bool(self.labels), bool(self.families)
        if self.source == "files" and given not in ((True, True, False), (False, False, True)):
            raise ValueError("source: files needs either fasta and labels, or families")
        if self.source != "files" and any(given):
            raise ValueError("fasta, labels and families need source: files")
        if unknown := [name for name in self.methods if name not in METHODS]:
            raise ValueError(f"there is no method {unknown[0]!r}; choose from {', '.join(METHODS)}")


@dataclass(frozen=True, kw_only=True)
class AnnotateConfig(Settings):
    model: str | None = None
    inputs: tuple[str, ...] = ()
    mode: Literal["fast", "balanced", "thorough"] | None = None
    min_confidence: float | None = setting(None, ge=0, le=1)
    align: bool = False


@dataclass(frozen=True, kw_only=True)
class Config(Settings):
    run: tuple[str, ...] = field(metadata={"min_length": 1})
    datasets: dict[str, DatasetConfig]
    methods: dict[str, dict[str, Any] | None]
    annotate: AnnotateConfig
    mirror: str | None
    seed: int = field(metadata={"ge": 0, "lt": 2**32})
    shards: int = field(metadata={"ge": 1})
    threads: int = field(metadata={"ge": 1})

    def __post_init__(self) -> None:
        if wrong := [name for name in self.datasets if not re.fullmatch(NAME, name)]:
            raise ValueError(f"datasets: {wrong[0]!r} may hold only letters, digits and _ . + -")
        if missing := [name for name in self.run if name not in self.datasets]:
            raise ValueError(f"run names {missing[0]!r}, which is not under datasets")

    def dataset(self, name: str) -> DatasetConfig:
        if name not in self.datasets:
            raise FamnetError(
                f"there is no dataset {name!r}; the config has {', '.join(self.datasets)}"
            )
        return self.datasets[name]

    def settings(self, method: str) -> dict[str, Any]:
        """All of a method's settings, defaults included."""
        values = self.methods.get(method) or {}
        return asdict(checked(method_named(method).Settings, values, f"methods.{method}"))

    def profile_settings(self, method: str) -> dict[str, Any]:
        own = self.settings(method)
        return {setting.name: own[setting.name] for setting in fields(ProfileSettings)}

    def evaluations(self) -> list[tuple[str, str, int]]:
        """Each (dataset, method, fold) of the run."""
        return [
            (name, method, fold)
            for name in dict.fromkeys(self.run)
            for method in dict.fromkeys(self.datasets[name].methods)
            for fold in range(self.datasets[name].folds)
        ]


def read_config(values: Mapping[str, Any]) -> Config:
    config = checked(Config, values, "")
    for method in config.methods:
        config.settings(method)
    used = {method for _, method, _ in config.evaluations()}
    if any(config.settings(method).get("aligner") == "muscle" for method in used):
        find_muscle()
    return config


def located(path: str, pipeline: str) -> str:
    if path.startswith(SHIPPED):
        return str(Path(pipeline, path.removeprefix(SHIPPED)))
    return str(Path(path).expanduser())
