"""Filling the page templates. Every value is escaped, so users' labels stay text."""

import base64
import functools
import math
from typing import Any

import jinja2

MINUS = "\N{MINUS SIGN}"


def _number(value: float, digits: int = 2) -> str:
    return "\N{EN DASH}" if math.isnan(value) else f"{value:z.{digits}f}".replace("-", MINUS)


def _significant(value: float) -> str:
    return "\N{EN DASH}" if math.isnan(value) else f"{float(f'{value:.3g}'):z.10g}".replace("-", MINUS)


def _png_address(content: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(content).decode()


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": _number, "significant": _significant, "png_address": _png_address}
    return environment


def render(template: str, **values: Any) -> bytes:
    """A page from `templates/`, where each extends base.html."""
    return _environment().get_template(template).render(**values).encode(errors="replace")
