"""The jobs of a batch: one for each field of view, under a name that nothing else has."""

import filecmp
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path, PurePosixPath

from sptclass.batch.inputs import Input
from sptclass.batch.manifest import MANIFEST, Manifest
from sptclass.errors import OutputError, SptclassError
from sptclass.io import Field, find_roi_file, list_fields
from sptclass.io.names import bare_name
from sptclass.report.files import STUDY_FILES
from sptclass.settings import InputSettings
from sptclass.study.members import Member


@dataclass(frozen=True)
class Job:
    """A field of view, or with no `field` an input that cannot be read, and why."""

    name: str
    input: Input
    field: Field | None = None
    roi_file: Path | None = None
    error: str = ""

    @property
    def member(self) -> Member:
        """Its place in the study, with no result yet."""
        found = self.input
        source, condition, replicate = map(legible, (found.path, found.condition, found.replicate))
        return Member(self.name, source, condition, replicate, None)


def plan_jobs(inputs: Sequence[Input], settings: InputSettings, output: Path | None) -> list[Job]:
    """Reads headers only. A set of files that make one movie is taken once."""
    jobs: dict[object, Job] = {}
    for found, name in zip(inputs, _names(inputs, output), strict=True):
        for job in _jobs_of(Job(name, found), settings):
            content = job.field and (frozenset(job.field.files), job.field.name)
            jobs.setdefault(content or job.name, job)
    return list(_beside_others([*jobs.values()], output) if output else jobs.values())


def legible(text: object) -> str:
    """A path on Linux may hold bytes that are no text, which figures and workbooks refuse."""
    return str(text).encode(errors="replace").decode()


def _jobs_of(whole: Job, settings: InputSettings) -> Iterator[Job]:
    try:
        fields = list_fields(whole.input.path, settings)
    except SptclassError as error:
        fields = []
        yield replace(whole, error=str(error))
    for field in fields:
        job = replace(whole, name=str(PurePosixPath(whole.name, field.name)))
        try:
            yield replace(job, field=field, roi_file=find_roi_file(field, settings))
        except SptclassError as error:
            yield replace(job, error=str(error))


def _names(inputs: Sequence[Input], output: Path | None) -> list[str]:
    """Each path less its extension; with it, or a number, where that would collide."""
    plain = [PurePosixPath(*map(legible, (*found.folders, _stem(found.path)))) for found in inputs]
    uses = Counter(str(name).casefold() for name in plain)
    taken = {str(parent).casefold() for name in plain for parent in name.parents}
    taken |= {MANIFEST, *STUDY_FILES}
    names = []
    for found, path in zip(inputs, plain, strict=True):
        name = str(path)
        if uses[name.casefold()] > 1 or name.casefold() in taken or _is_at(output, name, found):
            wanted = f"{name}_{found.path.suffix[1:] or 'results'}"
            name = next(new for new in _numbered(wanted) if new.casefold() not in {*taken, *uses})
        taken.add(name.casefold())
        names.append(name)
    return names


def _stem(path: Path) -> str:
    return bare_name(path).strip(" .") or "input"


def _is_at(output: Path | None, name: str, found: Input) -> bool:
    return output is not None and output / name == found.path


def _beside_others(jobs: Sequence[Job], output: Path) -> Iterator[Job]:
    """Keep clear of an earlier run's results for another input of the same name."""
    names = [PurePosixPath(job.name.casefold()) for job in jobs]
    taken = {str(path) for name in names for path in (name, *name.parents)}
    for job in jobs:
        free = (
            name for name in _numbered(job.name) if name == job.name or name.casefold() not in taken
        )
        name = next(name for name in free if _is_for(output / name, job))
        taken.add(name.casefold())
        yield replace(job, name=name)


def _is_for(folder: Path, job: Job) -> bool:
    try:
        earlier = Path(Manifest.read(folder).about.get("source", job.input.path))
        return earlier == job.input.path or filecmp.cmp(earlier, job.input.path, shallow=False)
    except (OSError, OutputError):  # an input that was moved takes its results along
        return True


def _numbered(name: str) -> Iterator[str]:
    return (f"{name}-{number}" if number > 1 else name for number in count(1))
