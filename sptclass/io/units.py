"""Units of length and time, in every spelling that files use."""

import re
import unicodedata

UM_PER_UNIT = {
    "pm": 1e-6,
    "å": 1e-4,
    "nm": 1e-3,
    "um": 1.0,
    "mm": 1e3,
    "cm": 1e4,
    "m": 1e6,
    "inch": 25_400.0,
}
SECONDS_PER_UNIT = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0}
NO_SCALE = ("", "px", "frame")

# Greek mu, ImageJ's escapes for it, and what wrong encodings make of the micro sign.
_MICRO = r"(u|â?μ|î1⁄4|\\u00b5|\\u03bc|\\xb5|&#181;|\?{1,2}|\ufffd{1,2}|micro)"
_METRE, _SECOND = "(m|meters?|metres?)", "(s|secs?|seconds?)"
_SPELLINGS = {
    "um": f"{_MICRO}{_METRE}|microns?|μ|mum",
    "nm": f"(n|nano){_METRE}",
    "mm": f"(m|milli){_METRE}",
    "cm": f"(c|centi){_METRE}",
    "m": _METRE,
    "å": "angstroms?",
    "inch": "in|inches",
    "px": "pix|pxl|pixels?",
    "ns": f"(n|nano){_SECOND}",
    "us": f"{_MICRO}{_SECOND}",
    "ms": f"(m|milli){_SECOND}",
    "s": _SECOND,
    "min": "mins|minutes?",
    "h": "hrs?|hours?",
    "frame": "frames",
    "": r"none|unknown|units?|a\.?u\.?|referenceframe",
}


def unit_symbol(spelling: str) -> str:
    """Our symbol for a unit, or its spelling in lower case if it is none that we know."""
    text = re.sub(r"[\s()\[\]]", "", unicodedata.normalize("NFKC", spelling)).lower()
    matches = (symbol for symbol, pattern in _SPELLINGS.items() if re.fullmatch(pattern, text))
    return next(matches, text)


def is_length(symbol: str) -> bool:
    return symbol == "px" or symbol in UM_PER_UNIT


def is_time(symbol: str) -> bool:
    return symbol == "frame" or symbol in SECONDS_PER_UNIT
