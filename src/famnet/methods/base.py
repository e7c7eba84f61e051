"""What a method is given, and what it must give."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from famnet import __version__
from famnet.datasets.tasks import Task
from famnet.hmm.library import Library, read_binary
from famnet.methods.representatives import Representatives
from famnet.networks.checkpoint import Checkpoint
from famnet.search.diamond import find_diamond
from famnet.sequences.packed import Packed

RANKED = 5
Arrays = dict[str, np.ndarray]
Scored = Iterator[tuple[Task, np.ndarray]]  # a score for each test protein; -inf for no hit


@dataclass(frozen=True)
class Components:
    """What a trained method is made of. `arrays` are those that its `fit` gave.

    `hmms` are profiles in HMMER's binary format. `profiles` has each one's family, its columns,
    and the usual bits, usual length and number of its members.
    """

    families: pd.DataFrame
    arrays: Arrays | None
    profiles: pd.DataFrame | None = None
    hmms: Sequence[Any] | None = None
    members: Representatives | None = None

    @cached_property
    def library(self) -> Library:
        """The profiles, made ready when they are first searched."""
        assert self.hmms is not None
        return Library.of(self.hmms, read_binary)

    def with_families(self, domains: np.ndarray) -> np.ndarray:
        """Give each domain the family of its profile."""
        assert self.profiles is not None
        domains["family"] = self.profiles.family.to_numpy()[domains["profile"]]
        return domains


@dataclass(frozen=True)
class TrainingInput:
    """Labelled proteins, with what earlier stages made of them.

    For remote homology they are all of a dataset's proteins, and each task picks its own.
    """

    sequences: Packed
    labels: np.ndarray
    settings: Any
    seed: int
    device: str = "cpu"
    profiles: Library | None = None
    embeddings: np.ndarray | None = None
    checkpoint: Checkpoint | None = None
    monitored: tuple[Packed, np.ndarray] | None = None
    groups: np.ndarray | None = None  # for remote homology: each protein's superfamily
    task_profiles: dict[str, list[bytes]] | None = None  # by task, if an earlier job built them
    sources: np.ndarray | None = None  # each protein's profile, or -1; by default, its family's

    @property
    def families(self) -> int:
        """The number of families."""
        return int(self.labels.max()) + 1

    def identity(self) -> str:
        """A checksum of the inputs. Saved work is resumed only if it has the same one."""
        digest = hashlib.sha256(repr((__version__, self.settings, self.seed, self.device)).encode())
        for array in self.labels, self.sequences.offsets, self.sequences.codes:
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()


class Calls(NamedTuple):
    """Each protein's best MATCH (family -1 if there is none), then any of its further domains.

    `features` are the evidence for each match; a negative `complexity` rules a call out.
    `ranking()` gives each protein's RANKED best families, padded with -1.
    """

    matches: np.ndarray
    features: Arrays
    ranking: Callable[[], np.ndarray]


class Cost(NamedTuple):
    """Rough milliseconds of one core for one protein, from which jobs' run times are asked for."""

    epoch: float
    call: float


class Method(ABC):
    title: ClassVar[str]
    Settings: ClassVar[type]
    stages: ClassVar[tuple[str, ...]]  # of profiles, embed, network and references
    modes: ClassVar[tuple[str, ...]] = ("fast",)  # the default first
    profile_modes: ClassVar[tuple[str, ...]] = ()  # those whose calls are profiles' domains
    cost: ClassVar[Cost]
    predicts_on_gpu: ClassVar[bool] = False  # in the workflow, where a CPU would be too slow
    needs_diamond: ClassVar[bool] = False
    downloads: ClassVar[dict[str, str]] = {}  # a setting that names a file, and the default source

    def __init__(self, components: Components, settings: Any, device: str) -> None:
        self.components, self.settings, self.device = components, settings, device

    @staticmethod
    @abstractmethod
    def departures(settings: Any) -> str:
        """How this differs from the published method, for the report."""

    @classmethod
    def require(cls, settings: Any) -> None:
        """Fail, before any work is done, if a program or library is missing."""
        if cls.needs_diamond:
            find_diamond()

    @classmethod
    def trusted_device(cls, wanted: str, settings: Any, arrays: Arrays | None = None) -> str:
        """Where to train; or, given the trained `arrays`, where to predict."""
        return "cpu"

    @staticmethod
    def embed(sequences: Packed, settings: Any, device: str) -> np.ndarray:
        """The `embed` stage: a vector for each protein, from the settings `model` and `layers`."""
        raise NotImplementedError("this method has no embed stage")

    @classmethod
    def fit(cls, training: TrainingInput) -> Arrays:
        """The `network` stage, whose arrays include the curve `loss`; or `references`."""
        raise NotImplementedError("this method has no network or references stage")

    @classmethod
    @abstractmethod
    def score_tasks(cls, training: TrainingInput, tasks: list[Task]) -> Scored:
        """A higher score says that a protein is more likely to be positive."""

    @classmethod
    def tasks_at_once(cls, training: TrainingInput) -> int:
        """How many tasks `score_tasks` should be given at a time."""
        return 1

    def candidates(self, sequences: Packed, mode: str) -> np.ndarray:
        """In `profile_modes`: a MATCH for each domain that was considered, best first."""
        raise NotImplementedError("this method has no profiles")

    def chunk_size(self, mode: str) -> int:
        """How many proteins `call` should get at a time."""
        return 8192 if self.device == "cuda" and mode == "fast" else 1024

    @contextmanager
    def using(self, threads: int) -> Iterator[int]:
        """Get ready to use `threads` cores, and say how many threads should run `call` at once."""
        yield threads

    @abstractmethod
    def call(self, sequences: Packed, mode: str, excluded: np.ndarray | None = None) -> Calls:
        """Score protein i as if the family `excluded[i]` did not exist, except by profiles."""
