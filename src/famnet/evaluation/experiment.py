"""Which methods are compared on which datasets, and with which settings."""

import re
from dataclasses import asdict, dataclass, field, fields
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from famnet.datasets.releases import BENCHMARK, DATABASES
from famnet.datasets.tasks import TaskRule
from famnet.hmm.build import ProfileSettings
from famnet.methods import METHODS
from famnet.methods.base import Method
from famnet.support.errors import FamnetError
from famnet.support.settings import Settings, checked, setting

NAME = r"[A-Za-z0-9][\w.+-]*"  # of a dataset or a method, which becomes a folder
REMOTE = "remote"
PAPERS_NETWORK = "deepfam"  # whose grid and motifs the DeepFam paper shows
Count = Annotated[int, Field(ge=1)]


@dataclass(frozen=True, kw_only=True)
class DatasetConfig(Settings):
    source: str
    fasta: str | None = None
    labels: str | None = None
    families: str | None = None
    background: str | None = None
    max_length: Count | None = None
    min_family_size: Count = 1
    max_trained_length: Count | None = None
    splits: tuple[Literal["random", "cluster", "open", "remote"], ...] = setting(
        ("random",), min_length=1
    )
    folds: int = setting(3, ge=2, le=1000)
    tested_folds: Count | None = None
    cluster_identity: float = setting(0.5, gt=0, le=1)
    identities: bool = False
    tasks: TaskRule = field(default_factory=TaskRule)
    max_tasks: dict[str, Count] = field(default_factory=dict)
    methods: tuple[str, ...] = setting(("famnet",), min_length=1)
    grid: bool = False
    timed: bool = False
    motifs: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.source not in (sources := [*DATABASES, "files"]):
            raise ValueError(f"source must be one of {', '.join(sources)}")
        given = bool(self.fasta), bool(self.labels), bool(self.families)
        if self.source == "files" and given not in ((True, True, False), (False, False, True)):
            raise ValueError("source: files needs either fasta and labels, or families")
        if self.source != "files" and any(given):
            raise ValueError("fasta, labels and families need source: files")
        filters = self.max_length or self.max_trained_length or self.min_family_size > 1
        if self.source == BENCHMARK and (filters or self.fold_splits or self.grid or self.motifs):
            raise ValueError(
                f"{BENCHMARK} is fixed tasks: it takes splits: [remote], and no filter"
            )
        if self.timed and not self.fold_splits:
            raise ValueError("timed needs a split with folds")

    @property
    def fold_splits(self) -> list[str]:
        """The splits that have folds."""
        return [split for split in dict.fromkeys(self.splits) if split != REMOTE]

    @property
    def fold_numbers(self) -> range:
        """The folds that are tested."""
        return range(self.folds)[: self.tested_folds]

    @property
    def measures_identity(self) -> bool:
        """Whether test proteins are compared with training proteins."""
        return self.identities or "cluster" in self.splits


@dataclass(frozen=True, kw_only=True)
class External(Settings):
    """Someone else's method, known by its predictions."""

    predictions: str
    probability: bool = False

    def __post_init__(self) -> None:
        if "{fold}" not in self.predictions:
            raise ValueError("predictions must hold {fold}, and may hold {dataset} and {split}")

    def path(self, **values: object) -> str:
        """`predictions`, with its wildcards filled in."""
        return re.sub(r"{(dataset|split|fold)}", lambda m: str(values[m[1]]), self.predictions)


@dataclass(frozen=True, kw_only=True)
class GridConfig(Settings):
    filters: tuple[Count, ...] = field(metadata={"min_length": 1})
    hidden: tuple[Count, ...] = field(metadata={"min_length": 1})


class Evaluation(NamedTuple):
    dataset: str
    split: str
    method: str


@dataclass(frozen=True, kw_only=True)
class Experiment(Settings):
    run: tuple[str, ...] = field(metadata={"min_length": 1})
    datasets: dict[str, DatasetConfig]
    methods: dict[str, dict[str, Any] | None]
    grid: GridConfig
    mirror: str | None
    seed: int = field(metadata={"ge": 0, "lt": 2**32})

    def __post_init__(self) -> None:
        for section in "datasets", "methods":
            if wrong := [name for name in getattr(self, section) if not re.fullmatch(NAME, name)]:
                raise ValueError(
                    f"{section}: {wrong[0]!r} may hold only letters, digits and _ . + -"
                )
        if missing := [name for name in self.run if name not in self.datasets]:
            raise ValueError(f"run names {missing[0]!r}, which is not under datasets")

    @property
    def running(self) -> dict[str, DatasetConfig]:
        """The datasets of this run, by name."""
        return {name: self.datasets[name] for name in self.run}

    def dataset(self, name: str) -> DatasetConfig:
        """A dataset's settings."""
        if name not in self.datasets:
            raise FamnetError(
                f"there is no dataset {name!r}; the config has {', '.join(self.datasets)}"
            )
        return self.datasets[name]

    def external(self, method: str) -> External | None:
        """The settings of someone else's method, or None for a built-in one."""
        values = self.methods.get(method) or {}
        if method in METHODS or "method" in values or "predictions" not in values:
            return None
        return checked(External, values, f"methods.{method}")

    def base(self, method: str) -> str:
        """The built-in method that this one is, or is a variant of."""
        base = method if method in METHODS else (self.methods.get(method) or {}).get("method")
        if not isinstance(base, str) or base not in METHODS:
            raise FamnetError(
                f"there is no method {base or method!r}; choose from {', '.join(METHODS)}, or "
                "define one under methods with `method` or `predictions`"
            )
        return base

    def method_class(self, method: str) -> type[Method]:
        """The class of a built-in method or of its variant."""
        return METHODS[self.base(method)]

    def checked_settings(self, method: str) -> Any:
        """A variant starts from the settings of its base."""
        base, overrides = self.base(method), dict(self.methods.get(method) or {})
        if method != base:
            del overrides["method"]
        values = (self.methods.get(base) or {}) | overrides
        return checked(METHODS[base].Settings, values, f"methods.{method}")

    def settings(self, method: str) -> dict[str, Any]:
        """All of a method's settings, defaults included."""
        return asdict(self.checked_settings(method))

    def profile_settings(self, method: str) -> dict[str, Any]:
        """The settings that a method's profiles depend on."""
        values = self.settings(method)
        return {setting.name: values[setting.name] for setting in fields(ProfileSettings)}

    def methods_of(self, dataset: str) -> list[str]:
        """Someone else's method joins every dataset, unless some list it."""
        listed = {method for settings in self.datasets.values() for method in settings.methods}
        joining = [name for name in self.methods if name not in listed and self.external(name)]
        return list(dict.fromkeys([*self.dataset(dataset).methods, *joining]))

    def timed(self) -> list[Evaluation]:
        """The evaluations whose models are timed."""
        return [
            Evaluation(name, dataset.fold_splits[0], method)
            for name, dataset in self.running.items()
            for method in dict.fromkeys(dataset.methods)
            if dataset.timed and not self.external(method)
        ]

    def evaluations(self) -> list[Evaluation]:
        """Every dataset, split and method of the run."""
        return [
            Evaluation(name, split, method)
            for name, dataset in self.running.items()
            for split in dict.fromkeys(dataset.splits)
            for method in self.methods_of(name)
        ]

    def needs_diamond(self) -> bool:
        """Whether any split or method of the run calls DIAMOND."""
        methods = {method for _, _, method in self.evaluations() if not self.external(method)}
        return any(self.method_class(method).needs_diamond for method in methods) or any(
            dataset.measures_identity for dataset in self.running.values()
        )
