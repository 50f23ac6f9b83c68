"""The checksums of an input's files, found beside the other work."""

import hashlib
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from functools import lru_cache
from pathlib import Path

from sptclass.batch.stamps import FileState, file_state
from sptclass.errors import InputError
from sptclass.io.damage import reading

# Large, since each block makes the hashing thread wait for its turn to run Python.
BLOCK_BYTES = 1 << 22
_QUICK_BYTES = 1 << 29


def checksums(paths: Iterable[Path]) -> dict[str, str]:
    """Each file's SHA-256 by its name, as `sha256sum` gives it."""
    return {path.name: f"sha256:{_sha256(path, file_state(path))}" for path in paths}


class PendingChecksums:
    """Make it before the files are first read. Those that are `known` are not found again."""

    def __init__(self, paths: Sequence[Path], known: dict[str, str] | None) -> None:
        self._states, self._known = {path: file_state(path) for path in paths}, known
        self._found = Future[dict[str, str]]()
        # A daemon, so that neither a refusal nor Ctrl-C waits for a huge file to be read.
        self._thread = threading.Thread(target=self._find, daemon=True)

    @property
    def are_quick(self) -> bool:
        """Whether they take no longer than classifying and writing usually do."""
        return sum(state.size for state in self._states.values()) < _QUICK_BYTES

    def start(self) -> None:
        if self._thread.ident is None:
            self._thread.start()

    def result(self) -> dict[str, str]:
        """Refuses a file that has changed, as its checksum might not be of what was analysed."""
        self.start()
        found = self._found.result()
        for path, before in self._states.items():
            now = file_state(path)
            if (now.size, now.modified_ns) != (before.size, before.modified_ns):
                remedy = "Wait until it is fully saved or copied, and repeat the command."
                raise InputError(path, "It changed while it was being analysed.", remedy)
        return found

    def _find(self) -> None:
        try:
            self._found.set_result(self._known or checksums(self._states))
        except Exception as error:
            self._found.set_exception(error)


@lru_cache(maxsize=16)  # one file may hold many positions
def _sha256(path: Path, state: FileState) -> str:
    checksum, block = hashlib.sha256(), memoryview(bytearray(min(state.size + 1, BLOCK_BYTES)))
    with reading(path), path.open("rb", buffering=0) as file:
        while n_read := file.readinto(block):
            checksum.update(block[:n_read])
    return checksum.hexdigest()
