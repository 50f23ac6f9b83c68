"""Bringing every job's results up to date."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from sptclass.batch.folder import DiskFullError, publish
from sptclass.batch.listener import Listener
from sptclass.batch.manifest import Manifest
from sptclass.batch.plan import Job, legible
from sptclass.batch.pool import run_in_workers
from sptclass.batch.results import SavedResult
from sptclass.batch.stamps import Stamps
from sptclass.batch.task import Outcome, Task, cell_name, perform
from sptclass.children import Helper, available_cores
from sptclass.errors import SptclassError
from sptclass.fiji.process import release
from sptclass.settings import BatchSettings, Settings
from sptclass.study.members import CellResult, Member
from sptclass.tracking.engines import resolve_engine


@dataclass
class Runner:
    """One batch. With no `output` and `staging`, results stay in memory."""

    settings: Settings
    model: str  # a checksum of the classifier
    batch: BatchSettings
    listener: Listener
    tracker: Helper | None = None
    output: Path | None = None
    staging: Path | None = None
    _cells: dict[str, dict[str, CellResult]] = field(default_factory=dict)  # by job, then ROI
    _errors: dict[str, str] = field(default_factory=dict)

    def run(self, jobs: Sequence[Job]) -> list[Member]:
        """Do what is not yet done, and give the cells and failures in the order of the jobs."""
        tasks = self._with_engine([task for job in jobs if (task := self._task_left(job))])
        self.listener.planned(len(jobs), len(self._cells))
        for name, error in self._errors.items():
            self.listener.finished(name, error)
        with closing(self._outcomes(tasks, is_alone=len(jobs) == 1)) as outcomes:
            for task, outcome in outcomes:
                self._take(task, outcome)
                self.listener.finished(task.name, self._errors.get(task.name))
        return [member for job in jobs for member in self._members(job)]

    def _task_left(self, job: Job) -> Task | None:
        """None if the job is done, or has failed already."""
        try:
            task = self._task(job)
        except SptclassError as error:
            self._errors[job.name] = str(error)
            return None
        return None if self._is_done(task) else task

    def _task(self, job: Job) -> Task:
        if job.field is None:
            raise SptclassError(job.error)
        folder = self.output and self.output / job.name
        return Task(
            job.name,
            job.field,
            job.roi_file,
            self.settings,
            Stamps.of(job.field, job.roi_file, self.settings, self.model),
            folder,
            self.staging,
            earlier=Manifest.read(folder) if folder else Manifest(),
            engine=self.settings.tracking,
        )

    def _is_done(self, task: Task) -> bool:
        if not (task.folder and task.earlier.is_current(task.folder, task.stamps.result)):
            return False
        try:
            self._cells[task.name] = _saved_cells(task.folder)
        except SptclassError:
            return False
        return True

    def _with_engine(self, tasks: list[Task]) -> list[Task]:
        """Decide on the engine once for all, and only if there is a movie to track."""
        movies = [task for task in tasks if task.field.is_movie]
        if all(task.may_keep_tracks and task.has_same_files for task in movies):
            return tasks
        engine, line = resolve_engine(self.settings.tracking)
        self.listener.message(line)
        return [replace(task, engine=engine) for task in tasks]

    def _outcomes(
        self, tasks: Sequence[Task], is_alone: bool
    ) -> Generator[tuple[Task, Outcome], None, None]:
        if not tasks:
            return
        n_cores = self.batch.jobs or available_cores()
        if self.batch.scheduler or not is_alone:
            release()  # the Fiji that deciding on the engine started; workers have their own
        if self.batch.scheduler:
            from sptclass.batch.cluster import run_on_cluster

            yield from run_on_cluster(tasks, self.batch.scheduler, self.listener)
        elif is_alone:
            progress = partial(self.listener.progress, tasks[0].name)
            yield tasks[0], perform(replace(tasks[0], threads=n_cores), progress, self.tracker)
        else:
            yield from run_in_workers(tasks, n_cores, self.listener)

    def _take(self, task: Task, outcome: Outcome) -> None:
        try:
            if outcome.error:
                raise outcome.error
            if outcome.staged and task.folder:
                tell_set_aside(publish(outcome.staged, task.folder), self.listener)
            self._cells[task.name] = _saved_cells(task.folder) if task.folder else {**outcome.held}
        except DiskFullError:
            raise
        except SptclassError as error:
            self._errors[task.name] = str(error)

    def _members(self, job: Job) -> Iterator[Member]:
        if job.name in self._errors:
            yield replace(job.member, error=legible(self._errors[job.name]))
        for roi, result in self._cells.get(job.name, {}).items():
            yield replace(job.member, name=cell_name(job.name, roi), result=result)


def tell_set_aside(paths: Sequence[Path], listener: Listener) -> None:
    for path in paths:
        listener.message(f"A result had been changed by hand; that version is kept as {path}.")


def _saved_cells(folder: Path) -> dict[str, CellResult]:
    return {roi: SavedResult.read(folder / roi) for roi in Manifest.read(folder).about["cells"]}
