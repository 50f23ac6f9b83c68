"""Running `sptclass run` as a child process, with no shell in between."""

from java.io import BufferedReader, File, InputStreamReader, IOException
from java.lang import ProcessBuilder
from java.util.concurrent import TimeUnit

from sptclass_fiji import progress
from sptclass_fiji.errors import SptclassError
from sptclass_fiji.location import COMMAND

POLL_MS = 20
STOP_LIMIT_S = 5
_CHECK = "If this happens again, run 'sptclass fiji check' in a terminal."
_REINSTALL = "Run 'sptclass fiji install' again in a terminal, and restart Fiji."


class Messages(object):
    """What the command said, by kind."""

    def __init__(self):
        self.errors, self.warnings = [], []
        self.report = None
        self.last_line = ""

    def take(self, line):
        kind, _, text = line.partition(": ")
        if kind == "Progress":
            percent, _, stage = text.partition("% ")
            progress.show(stage, int(percent) / 100.0)
        elif kind == "Error":
            self.errors.append(text)
        elif kind == "Warning":
            self.warnings.append(text)
        elif kind == "Report":
            self.report = text
        elif line.strip():
            self.last_line = line


def run(source, output, options):
    """Analyse a file or folder into `output`. Raises unless there is a report to show."""
    arguments = ["run", source.getAbsolutePath(), "--output", output.getAbsolutePath()]
    process = _start(arguments + ["--progress-lines"] + _option_words(options))
    try:
        messages = _follow(process)
    finally:
        _stop(process)
    if messages.report is None:
        crash = "sptclass stopped with status %d (%s). " % (process.exitValue(), messages.last_line)
        raise SptclassError("\n".join(messages.errors) or crash + _CHECK)
    return messages


def _option_words(options):
    """The built-in engine is the default here, since TrackMate's would start a second Java."""
    given = {name: value for name, value in options.items() if value is not None}
    if given.setdefault("engine", "builtin") != "builtin":
        given.setdefault("fiji", _this_fiji())
    return [_option_word(name.replace("_", "-"), value) for name, value in sorted(given.items())]


def _option_word(name, value):
    if isinstance(value, bool):
        return "--" + name if value else "--no-" + name
    return "--%s=%s" % (name, text_of(value))


def _this_fiji():
    """This file is in jars/Lib/sptclass_fiji."""
    folder = File(text_of(__file__)).getAbsoluteFile()
    for _ in range(4):
        folder = folder.getParentFile()
    return folder


def text_of(value):
    """A number, a Java file or path, or a Python 2 string of either kind, as Unicode."""
    if isinstance(value, str):
        try:
            return value.decode("utf-8")
        except UnicodeError:  # a literal in a script that Fiji has decoded already
            return value.decode("latin-1")
    return unicode(value)


def _start(arguments):
    builder = ProcessBuilder(COMMAND + arguments).redirectErrorStream(True)
    builder.environment().put("PYTHONIOENCODING", "utf-8")
    try:
        return builder.start()
    except IOException:
        raise SptclassError("sptclass cannot be started with %s. %s" % (COMMAND[0], _REINSTALL))


def _follow(process):
    messages = Messages()
    lines = BufferedReader(InputStreamReader(process.getInputStream(), "UTF-8"))
    has_ended = False
    while not has_ended:
        progress.stop_if_cancelled()
        has_ended = process.waitFor(POLL_MS, TimeUnit.MILLISECONDS)
        while lines.ready():
            messages.take(lines.readLine())
    return messages


def _stop(process):
    """Ask first, so that it can end its workers and clear away what is half written."""
    process.destroy()
    if not process.waitFor(STOP_LIMIT_S, TimeUnit.SECONDS):
        process.destroyForcibly().waitFor()
