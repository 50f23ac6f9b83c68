"""Track single particles in TIRF movies and classify how they move."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sptclass.api import classify, run, track

__all__ = ["classify", "run", "track"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """Load the library on first use, so that the command's help need not wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'sptclass' has no attribute {name!r}")
    from sptclass import api

    return getattr(api, name)
