"""The two ways into a study: analysing inputs, and comparing finished results again."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sptclass import __version__
from sptclass.batch.folder import check_free, claimed, fresh_folder, publish, writing
from sptclass.batch.inputs import absolute, gather
from sptclass.batch.jobs import Runner, tell_set_aside
from sptclass.batch.listener import Listener
from sptclass.batch.manifest import Manifest, digest, seal
from sptclass.batch.plan import plan_jobs
from sptclass.batch.results import SavedResult
from sptclass.batch.sheet import Sheet, read_sheet
from sptclass.children import Helper
from sptclass.classifier.model import model_identity
from sptclass.errors import InputError
from sptclass.report.files import STUDY_FILES, write_study
from sptclass.settings import NO_ROIS, SHIPPED_MODELS, BatchSettings, Settings
from sptclass.study.members import Member
from sptclass.study.summary import Study

_DEFAULTS, _SILENT = BatchSettings(), Listener()


def run_batch(
    inputs: Sequence[Path],
    output: Path | None,
    settings: Settings,
    batch: BatchSettings = _DEFAULTS,
    listener: Listener = _SILENT,
    tracker: Helper | None = None,
) -> Study:
    """Analyse files and folders into `output`, doing only what is not done; None writes nothing.

    An input that fails is a failed member of the study. Only what stops all of them is raised.
    `tracker` runs `tracking.child`, and takes the tracking of a lone movie.
    """
    settings, output = _with_absolute_paths(settings), output and absolute(output)
    runner = Runner(settings, model_identity(settings.motion.model), batch, listener, tracker)
    sheet = read_sheet(batch.sheet) if batch.sheet else None
    jobs = plan_jobs(gather(inputs, batch.sheet), settings.input, output)
    if sheet:
        sheet.check([job.member for job in jobs])
    if output is None:
        return _study(runner.run(jobs), sheet, listener)
    with claimed(output) as staging:
        check_free(output, STUDY_FILES)
        members = replace(runner, output=output, staging=staging).run(jobs)
        return _saved(_study(members, sheet, listener), output, staging, listener)


def compare_results(output: Path, sheet: Path | None = None, listener: Listener = _SILENT) -> Study:
    """Compare the cells of the last run into `output` again, grouped by `sheet` if given."""
    output = absolute(output)
    if "members" not in Manifest.read(output).about:
        remedy = "Give the folder that sptclass run wrote, once that has finished."
        raise InputError(output, "It holds no finished results.", remedy)
    table = read_sheet(sheet) if sheet else None
    with claimed(output) as staging:
        members = [_member(output, entry) for entry in Manifest.read(output).about["members"]]
        _check_alike(output, members)
        if table:
            table.check(members)
        return _saved(_study(members, table, listener), output, staging, listener)


def _with_absolute_paths(settings: Settings) -> Settings:
    """So that workers elsewhere, and whoever reuses the saved settings, find the same files."""
    if settings.input.rois and settings.input.rois != NO_ROIS:
        settings = settings.with_options(rois=absolute(settings.input.rois))
    if settings.motion.model not in SHIPPED_MODELS:
        settings = settings.with_options(model=absolute(settings.motion.model))
    return settings


def _check_alike(output: Path, members: Sequence[Member]) -> None:
    """An interrupted run with new settings leaves some cells new and some old."""
    if len({digest(member.result.record.settings) for member in members if member.result}) > 1:
        problem = "Its cells were not all analysed with the same settings."
        raise InputError(output, problem, "Repeat the sptclass run, and let it finish.")


def _study(members: Sequence[Member], sheet: Sheet | None, listener: Listener) -> Study:
    if sheet and (unused := sheet.unused(members)):
        listener.message(unused)
    return Study(sheet.assign(members) if sheet else members)


def _saved(study: Study, output: Path, staging: Path, listener: Listener) -> Study:
    """Write the study's own files, unless they are those of these very cells."""
    entries = [_entry(member) for member in study.members]
    stamp = digest(__version__, entries, [vars(group) for group in study.groups])
    if not Manifest.read(output).is_current(output, stamp):
        with writing(output):
            staged = fresh_folder(staging)
            write_study(staged, study)
            seal(staged, stamp, {"members": entries})
        tell_set_aside(publish(staged, output), listener)
    return study


def _entry(member: Member) -> dict[str, Any]:
    return {name: value for name, value in vars(member).items() if name != "result"}


def _member(output: Path, entry: dict[str, Any]) -> Member:
    result = None if entry["error"] else SavedResult.read(output / entry["name"])
    return Member(**entry, result=result)
