"""The child process that holds the JVM: it runs the calls that it is sent."""

from typing import Any

from sptclass.children import Parent
from sptclass.errors import SptclassError


def _answer(function: Any, arguments: tuple[Any, ...]) -> tuple[Any, SptclassError | str | None]:
    try:
        return function(*arguments), None
    except SptclassError as error:
        return None, error
    except Exception as error:  # Java's exceptions cannot leave this process
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        return None, f"{type(cause).__name__}: {cause}"


if __name__ == "__main__":
    parent = Parent()
    while True:
        parent.send(_answer(*parent.receive()))
