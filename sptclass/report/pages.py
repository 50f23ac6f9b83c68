"""Filling in the templates. Every page is one file that needs no network."""

from __future__ import annotations

from functools import cache
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING

from sptclass import __version__
from sptclass.data import CLASSES, MOTION_CLASSES
from sptclass.report.palette import CLASS_COLOURS, CLASS_NAMES
from sptclass.study.shares import Estimate

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).with_name("templates")
UNKNOWN = "–"


def render(template: str, values: dict[str, object]) -> str:
    return _environment().get_template(template).render(values)


def compile_pages() -> None:
    """Get the templates of a run ready before they are needed."""
    for template in ("parts.html", "cell.html", "study.html"):
        _environment().get_template(template)


def number(value: float | str | None, digits: int = 3) -> str:
    """A figure to read: so many significant digits, and whole numbers in full."""
    if isinstance(value, str):
        return value
    if value is None or not isfinite(value):
        return UNKNOWN
    text = f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"
    if digits == 2 and 0 < abs(value) < 9.95:  # in columns of such figures, 1.0 stays 1.0
        text = f"{value:#.2g}"
    return text.replace("-", "−")


def percent(share: float | None, sign: str = "%") -> str:
    return UNKNOWN if share is None or not isfinite(share) else f"{100 * share:.0f}{sign}"


def interval(share: Estimate) -> str:
    return f"{percent(share.low, '')} to {percent(share.high)}" if isfinite(share.low) else ""


@cache
def _environment() -> Environment:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined
    from markupsafe import Markup

    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # a page is compiled to be used once
    )
    environment.filters |= {"number": number, "percent": percent, "interval": interval}
    environment.globals |= {
        "asset": lambda name: Markup((TEMPLATES / name).read_text("utf-8")),
        "version": __version__,
        "CLASSES": CLASSES,
        "MOTION_CLASSES": MOTION_CLASSES,
        "COLOURS": CLASS_COLOURS,
        "NAMES": CLASS_NAMES,
    }
    return environment
