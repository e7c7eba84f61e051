"""How profiles are built. Methods that agree on these settings share their profiles."""

from dataclasses import dataclass
from typing import Literal

from famnet.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class ProfileSettings(Settings):
    aligner: Literal["kalign", "muscle"] = "kalign"
    max_aligned: int = setting(1000, ge=1)
