"""A headless Fiji in a child process, which can be timed out and always ends with its parent."""

import atexit
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from sptclass.children import Helper
from sptclass.errors import FijiError, SptclassError
from sptclass.fiji import jvm
from sptclass.fiji.locate import OLDEST_JAVA, Fiji, MavenEndpoint

Result = TypeVar("Result")
Reply = tuple[Any, SptclassError | str | None]  # a result, or what went wrong

START_LIMIT_S = 180
DOWNLOAD_LIMIT_S = 3600

_NEW_JAVA = "Install a current Fiji, which brings its own Java, or set JAVA_HOME to Java 21."
_REMEDIES = {
    "OutOfMemory": "Java ran out of memory: raise --threshold or lower --link-distance.",
    "UnsupportedClassVersion": f"Its Java is too old for it. {_NEW_JAVA}",
    "JVMNotFound": f"No Java {OLDEST_JAVA} or later was found. {_NEW_JAVA}",
    "Java 11 or later": _NEW_JAVA,
    "": "Update Fiji with Help > Update, or install a current one.",
}


class FijiProcess:
    """A running Fiji, in which functions can be called."""

    def __init__(self, fiji: Fiji) -> None:
        self.fiji = fiji
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (lives as long as the child)
        self.child = Helper("sptclass.fiji.child", self._log)
        limit_s = DOWNLOAD_LIMIT_S if isinstance(fiji, MavenEndpoint) else START_LIMIT_S
        self.java_version = self.call(jvm.start, fiji, limit_s=limit_s)

    def call(
        self, function: Callable[..., Result], *arguments: Any, limit_s: float | None = None
    ) -> Result:
        """Run a module-level function in the child. Any failure ends the child."""
        try:
            self.child.send((function, arguments))
            result, failure = self._reply(limit_s)
            if failure is not None:
                raise self._error(failure) if isinstance(failure, str) else failure
        except BaseException:
            self.end()
            raise
        return result

    def end(self) -> None:
        self.child.end()
        self._log.close()

    def _reply(self, limit_s: float | None) -> Reply:
        try:
            return self.child.receive(limit_s) or (None, f"Java stopped: {self._last_words()}")
        except TimeoutError:
            return None, f"no answer in {limit_s:g} s"

    def _last_words(self) -> str:
        self._log.seek(0)
        return " ".join(self._log.read().decode(errors="replace").split())[-300:]

    def _error(self, failure: str) -> FijiError:
        remedy = next(remedy for sign, remedy in _REMEDIES.items() if sign in failure)
        cause = failure.strip().splitlines()[0][:400].rstrip(". ")
        return FijiError(f"The Fiji in {self.fiji} does not work ({cause}). {remedy}")


_current: FijiProcess | None = None
_turn = threading.RLock()


@contextmanager
def running(fiji: Fiji) -> Iterator[FijiProcess]:
    """Sole use of this process's one Fiji, which is started if need be and then kept."""
    global _current
    with _turn:
        if _current is None or _current.fiji != fiji or not _current.child.is_running:
            release()
            _current = FijiProcess(fiji)
        yield _current


@atexit.register
def release() -> None:
    """End this process's Fiji, if it has one."""
    if _current is not None:
        _current.end()
