"""A batch's progress, and its closing table."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from sptclass.batch import Listener
from sptclass.cli import display
from sptclass.data import CLASSES
from sptclass.report.pages import percent

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

    from sptclass.study.summary import Study

_MOST_WARNINGS = 12


class Messages(Listener):
    """Tells of what happens, and knows how much of the batch is done."""

    def __init__(self) -> None:
        self.n_inputs = self.n_done = 0

    def planned(self, n_inputs: int, n_done: int) -> None:
        self.n_inputs, self.n_done = n_inputs, n_done
        if n_done:
            display.say(f"{n_done} of {n_inputs} inputs are already done.")

    def finished(self, name: str, error: str | None) -> None:
        self.n_done += 1
        if error:
            display.error(error)

    def message(self, text: str) -> None:
        display.say(text)


class _Bars(Messages):
    """One bar for the batch, with the time left, and one for each input that is running."""

    def __init__(self, bars: "Progress") -> None:
        super().__init__()
        self._bars = bars
        self._overall = bars.add_task("Starting", total=None)
        self._running: dict[str, TaskID] = {}

    def planned(self, n_inputs: int, n_done: int) -> None:
        super().planned(n_inputs, n_done)
        self._bars.reset(self._overall, total=n_inputs, completed=n_done, visible=n_inputs > 1)
        self._bars.update(self._overall, description=f"All {n_inputs} inputs")

    def progress(self, name: str, stage: str, done: int, total: int) -> None:
        if name not in self._running:
            self._running[name] = self._bars.add_task(name)
        task = self._running[name]
        self._bars.update(task, description=f"{name}: {stage}", completed=done, total=total)

    def finished(self, name: str, error: str | None) -> None:
        super().finished(name, error)
        self._bars.advance(self._overall)
        if name in self._running:
            self._bars.remove_task(self._running.pop(name))


class _Lines(Messages):
    """For programs: `Progress: PERCENT TEXT`. With several inputs, the percentage counts them."""

    def progress(self, name: str, stage: str, done: int, total: int) -> None:
        share = self.n_done / self.n_inputs if self.n_inputs > 1 else done / max(total, 1)
        display.say(f"Progress: {share:.0%} {name}: {stage}")


@contextmanager
def listening(progress_lines: bool) -> Iterator[Listener]:
    if progress_lines:
        yield _Lines()
    elif sys.stderr.isatty():
        with display.bars() as bars:
            yield _Bars(bars)
    else:
        yield Messages()


def show_study(study: "Study") -> None:
    _show_warnings(study)
    if study.cells["n_segments"].sum():
        _show_shares(study)
    for sentence in study.verdict:
        display.say(sentence)
    if study.failures and len(study.cells) > 1:
        display.say(f"{len(study.failures)} of {len(study.cells)} inputs failed; see cells.csv.")


def _show_warnings(study: "Study") -> None:
    names_by_text: dict[str, list[str]] = {}
    empty = study.cells[study.cells["status"] == "empty"]
    for name, text in zip(empty["name"], empty["message"], strict=True):
        names_by_text.setdefault(text, []).append(name)
    for name, texts in study.warnings.items():
        for text in texts:
            names_by_text.setdefault(text, []).append(name)
    for text, names in list(names_by_text.items())[:_MOST_WARNINGS]:
        others = f" and {len(names) - 1} more" if len(names) > 1 else ""
        display.warn(f"{names[0]}{others}: {text}")
    if len(names_by_text) > _MOST_WARNINGS:
        display.warn(f"{len(names_by_text) - _MOST_WARNINGS} more are in the cells' reports.")
    for caution in study.cautions:
        display.warn(caution)


def _show_shares(study: "Study") -> None:
    from rich.table import Table

    table = Table(
        title="Class shares, corrected for known confusions",
        caption="Five classes: of moving segments. Immobile: of all. Calls: raw counts.",
    )
    table.add_column("Condition", overflow="fold")
    for title in ("Cells", "Segments", *CLASSES):
        table.add_column(title, justify="right")
    for label, row in zip(study.labels, study.conditions.to_dict("records"), strict=True):
        shares = (percent(row[f"share_{name}"]) for name in CLASSES)
        table.add_row(label, f"{row['n_cells']}", f"{row['n_segments']}", *shares)
        table.add_row("  calls", "", "", *(f"{row[f'count_{n}']}" for n in CLASSES), style="dim")
    display.console().print(table)
