"""Typed options that users set by R's argument names."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, Self

import pandas as pd

from pybootnet.errors import InputError, check_choice, check_count, check_flag, check_number, suggestion

Check = Callable[[str, Any], Any]


def as_list(value: Any) -> list[Any]:
    """Several values, or a single one, as a list."""
    return list(value) if pd.api.types.is_list_like(value) else [value]


def option(name: str, default: Any, check: Check | None = None, choices: tuple[str, ...] = ()) -> Any:
    """A field that users set as `name`. `check(name, value)` returns the value to keep, or raises."""
    return dataclasses.field(default=default, metadata={"name": name, "check": check, "choices": choices})


def choice(name: str, *choices: str) -> Any:
    """One of several words; the first is the default."""
    return option(name, choices[0], lambda name, value: check_choice(name, value, choices), choices)


def flag(name: str, default: bool = False) -> Any:
    return option(name, default, check_flag)


def number(name: str, default: float | None, *limits: float, exclusive: bool = False) -> Any:
    return option(name, default, lambda name, value: check_number(name, value, *limits, exclusive=exclusive))


def count(name: str, default: int | None, *limits: float) -> Any:
    return option(name, default, lambda name, value: check_count(name, value, *limits))


@dataclasses.dataclass(frozen=True, eq=False)
class Options:
    """Subclasses declare their fields with `option` and its kin, and check combinations in `__post_init__`."""

    @classmethod
    def fields_by_name(cls) -> dict[str, dataclasses.Field[Any]]:
        return {field.metadata["name"]: field for field in dataclasses.fields(cls)}

    @classmethod
    def parse(cls, arguments: Mapping[str, Any], owner: str) -> Self:
        """Check a user's arguments. `owner` says in messages whose options they are."""
        fields, values = cls.fields_by_name(), {}
        for name, value in arguments.items():
            if name not in fields:
                raise InputError(f"{name!r} is not an option of {owner}. {suggestion(name, fields)}")
            field = fields[name]
            check = None if value is None and field.default is None else field.metadata["check"]
            values[field.name] = check(name, value) if check else value
        return cls(**values)

    def arguments(self) -> dict[str, Any]:
        """Every option by its public name, defaults included."""
        return {name: getattr(self, field.name) for name, field in self.fields_by_name().items()}
