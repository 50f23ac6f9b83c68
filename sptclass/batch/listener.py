"""What a batch tells whoever shows its progress."""


class Listener:
    """Hears nothing; a display overrides what it wants. An input is one field of view."""

    def planned(self, n_inputs: int, n_done: int) -> None:
        """Once, before any work. `n_done` inputs have results that are up to date."""

    def progress(self, name: str, stage: str, done: int, total: int) -> None:
        """A running input has got so far in one of its stages."""

    def finished(self, name: str, error: str | None) -> None:
        """Once for each input that was not done at the start."""

    def message(self, text: str) -> None:
        """One line for the user."""
