"""The errors that users see. Each message names the cause and the remedy."""

from os import PathLike


def is_interruption(error: BaseException) -> bool:
    """Ctrl-C while a library loads can come out as another error."""
    return any(isinstance(one, KeyboardInterrupt) for one in (error, error.__cause__))


class SptclassError(Exception):
    """A failure that the user can mend, shown without a traceback."""


class SettingsError(SptclassError, ValueError):
    """A wrong call: an option or a settings file that cannot be used."""


class FijiError(SptclassError):
    """Fiji, its Java or its TrackMate does not work."""


class FileError(SptclassError):
    """Something is wrong with one file. `problem` and `remedy` are whole sentences."""

    def __init__(self, path: str | PathLike[str], problem: str, remedy: str) -> None:
        # All three go to the base class, so that the error survives the trip from a worker.
        super().__init__(path, problem, remedy)
        self.path, self.problem, self.remedy = path, problem, remedy

    def __str__(self) -> str:
        return f"{self.path}: {self.problem} {self.remedy}"


class InputError(FileError):
    """An input cannot be analysed as it is."""


class OutputError(FileError):
    """A result cannot be written."""
