"""The messages for files that cannot be read to the end."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from sptclass.errors import InputError, SptclassError
from sptclass.io.limits import Source

COPY_AGAIN = "Copy it again from the original, or export it anew."

# These libraries log what we report ourselves; with no handler, Python would print it.
for _library in ("tifffile", "liffile", "roifile"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


@contextmanager
def reading(source: Source, what: str = "It") -> Iterator[None]:
    """Report any failure of a format's library as a fault of the file.

    On damaged bytes those libraries raise nearly every kind of exception.
    """
    try:
        yield
    except (SptclassError, MemoryError):
        raise
    except FileNotFoundError as error:
        raise InputError(source, "There is no such file.", "Check the path.") from error
    except PermissionError as error:
        remedy = "Check its permissions, and close it in other programs."
        raise InputError(source, "Reading it is not allowed.", remedy) from error
    except Exception as error:
        detail = " ".join(str(error).split())[:150] or type(error).__name__
        problem = f"{what} is damaged or cut short ({detail})."
        raise InputError(source, problem, COPY_AGAIN) from error


def cut_short(source: Source, found: int, expected: int | None) -> InputError:
    rest = (
        f" of the {expected} expected"
        if expected
        else ", and what is left does not say of how many"
    )
    problem = f"The file is cut short: {found} frames were found{rest}."
    return InputError(source, problem, COPY_AGAIN)


def parts_missing(source: Source, names: list[str]) -> InputError:
    problem = f"It is part of a set of files, of which {len(names)} are missing: {some_of(names)}."
    return InputError(source, problem, "Put all parts in one folder, under their original names.")


def some_of(names: list[str], most: int = 5) -> str:
    """A list for a message, kept short."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
