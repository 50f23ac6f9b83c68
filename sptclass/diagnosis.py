"""Trying a Fiji part by part, for `sptclass fiji check`. Every step has a time limit."""

import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from sptclass import __version__
from sptclass.data import Ints, Movie
from sptclass.errors import FijiError, SptclassError
from sptclass.fiji import jvm
from sptclass.fiji.install import Installation, outdated_files, own_command
from sptclass.fiji.locate import bundled_java, dotted, trackmate_version
from sptclass.fiji.process import START_LIMIT_S, release, running
from sptclass.settings import SPOT_SIZE_PX
from sptclass.simulate.movie import SimulatedMovie
from sptclass.simulate.movie_settings import MovieSimulation
from sptclass.tracking.blocks import Workers
from sptclass.tracking.builtin import track_builtin
from sptclass.tracking.parameters import Parameters
from sptclass.tracking.spots import NONE, Spots
from sptclass.tracking.trackmate import track_trackmate

STEP_LIMIT_S = 60
SAME_PLACE_PX = 0.001

_TINY_MOVIE = MovieSimulation(width=64, height=48, frames=30, spots=6, blinking=0.05)
_PARAMETERS = Parameters(
    SPOT_SIZE_PX, threshold=20.0, link_distance_px=4.0, gap_distance_px=6.0, max_gap=2
)
_INSTALL = "Run sptclass fiji install, and restart Fiji."


@dataclass(frozen=True)
class Finding:
    """What one step found. Unless it is ok, the text ends with what to do."""

    part: str
    status: Literal["ok", "absent", "wrong", "not tried"]
    text: str


def diagnose(fiji: Path) -> Iterator[Finding]:
    """The findings, each as soon as it is known."""
    yield Finding("Fiji", "ok", str(fiji))
    yield (java := _tried("Java", _java, fiji))
    yield (trackmate := _tried("TrackMate", _trackmate, fiji))
    yield _tried("Engines", _engines, fiji, java, trackmate)
    if not Installation.read(fiji).files:
        yield Finding("Scripts", "absent", f"Only the menu entries need them. {_INSTALL}")
        return
    yield (scripts := _tried("Scripts", _scripts, fiji))
    yield _tried("Command", _command, fiji)
    yield _tried("Jython", _jython, fiji, java, scripts)


def _tried(part: str, step: Callable[[Path], str], fiji: Path, *needed: Finding) -> Finding:
    if wrong := [finding.part for finding in needed if finding.status != "ok"]:
        return Finding(part, "not tried", f"Mend {' and '.join(wrong)} first.")
    try:
        return Finding(part, "ok", step(fiji))
    except SptclassError as error:
        return Finding(part, "wrong", str(error))


def _java(fiji: Path) -> str:
    with running(fiji) as process:
        whose = "Fiji's own" if bundled_java(fiji) else "this computer's"
        return f"{process.java_version}, {whose}"


def _trackmate(fiji: Path) -> str:
    return dotted(trackmate_version(fiji))


def _engines(fiji: Path) -> str:
    tiny = _TINY_MOVIE
    frames = np.array([*map(SimulatedMovie(tiny).frame, range(tiny.frames))])
    movie = Movie(
        "the test movie", tiny.frames, tiny.height, tiny.width, frames.dtype, frames.__getitem__
    )
    with ThreadPoolExecutor(1) as pool:
        tracking = pool.submit(track_trackmate, movie, _PARAMETERS, Workers(1), fiji)
        try:
            theirs = tracking.result(STEP_LIMIT_S)
        except TimeoutError:
            problem = f"TrackMate did not track a tiny movie in {STEP_LIMIT_S:g} s."
            raise FijiError(f"{problem} Update Fiji with Help > Update.") from None
        finally:
            if not tracking.done():
                release()  # which ends the call that hangs
    return compare_engines(track_builtin(movie, _PARAMETERS, Workers(1)), theirs)


def compare_engines(builtin: tuple[Spots, Ints], trackmate: tuple[Spots, Ints]) -> str:
    """In words, that both found the same spots and links. Raises if they did not."""
    (ours, our_links), (theirs, their_links) = builtin, trackmate
    if len(ours) != len(theirs):
        difference = f"TrackMate finds {len(theirs)} spots and the built-in engine {len(ours)}"
    elif (shift := np.hypot(ours.x - theirs.x, ours.y - theirs.y).max()) > SAME_PLACE_PX:
        difference = f"their spots are up to {shift:.2g} pixels apart"
    elif n_different := np.sum(our_links != their_links):
        difference = f"they link {n_different} spots differently"
    else:
        return f"both give the same {len(ours)} spots and {np.sum(our_links != NONE)} links"
    raise FijiError(
        f"The engines disagree: {difference}. Use one --engine for a whole study, and please "
        "report this with the version of TrackMate."
    )


def _scripts(fiji: Path) -> str:
    if outdated := outdated_files(fiji):
        names = ", ".join(Path(name).name for name in outdated)
        raise FijiError(f"These are missing, edited or of another version: {names}. {_INSTALL}")
    return "up to date, under Plugins > sptclass"


def _command(fiji: Path) -> str:
    """The command that the scripts call may be of another environment than this one."""
    command = Installation.read(fiji).command
    try:
        answer = subprocess.run(
            [*command, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=STEP_LIMIT_S,
            check=True,
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise FijiError(f"The scripts cannot run sptclass with {command[0]}. {_INSTALL}") from error
    if (version := answer.stdout.decode(errors="replace").strip()) != __version__:
        raise FijiError(f"The scripts call sptclass {version}, not {__version__}. {_INSTALL}")
    return (
        f"{'this' if command == own_command() else 'another'} sptclass {version}, in {command[0]}"
    )


def _jython(fiji: Path) -> str:
    with running(fiji) as process:
        return process.call(_import_module, limit_s=START_LIMIT_S)


def _import_module() -> str:
    """Runs in Fiji's process."""
    language = jvm.gateway().script().getLanguageByExtension("py")
    if language is None:
        raise FijiError("This Fiji has no Jython. Update it with Help > Update.")
    engine = language.getScriptEngine()
    engine.eval("import sys, sptclass_fiji")
    return f"{engine.eval('sys.version.split()[0]')}, which finds the module sptclass_fiji"
