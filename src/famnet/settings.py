"""Settings are frozen dataclasses. Their fields' metadata holds pydantic's constraints."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeVar

from famnet.errors import FamnetError

Kind = TypeVar("Kind")


@dataclass(frozen=True, kw_only=True)
class Settings:
    __pydantic_config__: ClassVar = {"extra": "forbid", "coerce_numbers_to_str": True}


def setting(default: Any, **constraints: Any) -> Any:
    return field(default=default, metadata=constraints)


def checked(kind: type[Kind], values: Mapping[str, Any], where: str) -> Kind:
    """Settings from what a user wrote, or an error that names each wrong key."""
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(kind).validate_python(values)
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            unknown = fault["type"] == "unexpected_keyword_argument"
            key = ".".join(str(part) for part in (where, *fault["loc"]) if part != "")
            message = fault["msg"].removeprefix("Value error, ")
            faults.append(f"{key}: {'no such setting' if unknown else message}")
        raise FamnetError("; ".join(faults)) from None
