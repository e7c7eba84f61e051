"""Settings are frozen dataclasses. Their fields' metadata holds pydantic's constraints."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeVar

from famnet.support.errors import FamnetError

Checked = TypeVar("Checked")


@dataclass(frozen=True, kw_only=True)
class Settings:
    __pydantic_config__: ClassVar = {"extra": "forbid", "coerce_numbers_to_str": True}


def setting(default: Any, **constraints: Any) -> Any:
    """A field with a default, and pydantic's constraints such as `ge=1`."""
    return field(default=default, metadata=constraints)


def checked(settings_class: type[Checked], values: Mapping[str, Any], where: str) -> Checked:
    """Settings from what a user wrote, or an error that names each wrong key."""
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(settings_class).validate_python(values)
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            unknown = fault["type"] == "unexpected_keyword_argument"
            key = ".".join(str(part) for part in (where, *fault["loc"]) if part != "")
            message = fault["msg"].removeprefix("Value error, ")
            faults.append(f"{key}: {'no such setting' if unknown else message}")
        raise FamnetError("; ".join(faults)) from None
