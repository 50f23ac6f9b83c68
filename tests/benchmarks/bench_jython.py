"""What calling the command from Jython adds to its time, and that it starts no second Java."""

import threading
import time
from contextlib import suppress

import psutil

from sptclass.simulate.movie import SimulatedMovie
from sptclass.simulate.movie_settings import MovieSimulation
from tests.benchmarks.harness import Figure
from tests.fiji.jython import debian_jython, missing_debian_packages

REPEATS = 3
MOVIE = MovieSimulation(width=512, height=512, frames=400, spots=120)
# The command is timed within each call, so that its own scatter does not hide the difference.
TIMER = """
    from ij import IJ
    from java.lang import System
    from java.util.function import Function
    import sptclass_fiji
    from sptclass_fiji import command

    now = lambda: System.nanoTime() / 1e9
    start_command, marks = command._start, {}

    class Clock(Function):
        def apply(self, process):
            return now()

    def start_timed(arguments):
        marks["started"] = now()
        process = start_command(arguments)
        marks["ended"] = process.onExit().thenApply(Clock())
        return process

    def timed(source, output):
        begun = now()
        result = sptclass_fiji.classify(source, output)
        assert len(result.segments) > 400
        returned = now()
        sptclass_fiji.draw_tracks(result, imp)
        sptclass_fiji.results_table(result.segments)
        command_s = marks["ended"].get() - marks["started"]
        return returned - begun - command_s, now() - returned, command_s

    command._start = start_timed
    imp = IJ.openImage(path)
"""
SOURCES = {
    "a path": "source = path",
    "an open movie": "source = imp",
    "an unsaved movie": "source, imp.changes = imp, True",
}


def measure(scratch):
    if missing := missing_debian_packages():
        raise RuntimeError(f"This benchmark needs Debian's {', '.join(missing)}.")
    SimulatedMovie(MOVIE).write(path := scratch / "movie.tif")
    with debian_jython(scratch, has_screen=False) as jython:
        jython(TIMER, path=path)
        for number, (name, choice) in enumerate(SOURCES.items()):
            code = f"{choice}; answer = timed(source, output)"
            calls = [jython(code, output=scratch / f"{number}-{n}") for n in range(REPEATS)]
            added_s, shown_s, command_s = zip(*calls, strict=True)
            yield Figure(f"added by the first call on {name}", added_s[0], "s", "under 1")
            yield Figure(f"added by the quickest call on {name}", min(added_s), "s", "under 1")
            if number == 0:
                yield Figure("the command itself", min(command_s), "s")
                yield Figure("overlay and table, the first time", shown_s[0], "s")
        yield Figure("overlay and table, later", min(shown_s), "s")
        yield Figure("further JVMs started", _jvms_started(jython, scratch), goal="0")


def _jvms_started(jython, scratch):
    """Processes that load Java's library during a call, with any Fiji in SPTCLASS_FIJI."""
    code = "sptclass_fiji.classify(path, output)"
    names = {"output": scratch / "watched"}
    call = threading.Thread(target=jython, args=(code,), kwargs=names)
    call.start()
    has_java = {}
    while call.is_alive():
        for process in jython.descendants():
            with suppress(psutil.Error):
                has_java[process.pid] = any("libjvm" in m.path for m in process.memory_maps())
        time.sleep(0.05)
    assert has_java, "the command was never seen"
    return sum(has_java.values())
