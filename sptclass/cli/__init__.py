"""The `sptclass` command: arguments and display only.

A command imports the library when it runs, so that `--help` is instant.
"""

import gc
import signal
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from sptclass import __version__
from sptclass.children import tune_interpreter
from sptclass.cli import display, fiji, preview, run, simulate, train, validate
from sptclass.cli.options import apply_settings_file
from sptclass.errors import SettingsError, SptclassError, is_interruption
from sptclass.settings import option_name

FAILED, WRONG_CALL, INTERRUPTED = 1, 2, 130

app = App(
    name="sptclass",
    help="Track single particles in TIRF movies and classify how they move.",
    version=__version__,
    help_format="markdown",
    default_parameter=Parameter(name_transform=option_name, negative=()),
    config=apply_settings_file,
)
app.command(run.run, sort_key=1)
app.command(preview.preview, sort_key=2)
app.command(run.compare, sort_key=3)
app.command(simulate.app)
app.command(train.train)
app.command(validate.validate)
app.command(fiji.app)


def execute(arguments: Sequence[str]) -> int:
    """Run one command line, and give its exit status."""
    try:
        command, bound, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
        return FAILED if command(*bound.args, **bound.kwargs) is False else 0
    except (CycloptsError, SettingsError) as error:
        display.error(str(error.__cause__ if isinstance(error.__cause__, SettingsError) else error))
        return WRONG_CALL
    except SptclassError as error:
        display.error(str(error))
        return FAILED
    except BaseException as error:
        if not is_interruption(error):
            raise
        display.say("Stopped.")
        if arguments[0] == "run":
            display.say("Finished results are kept: the same command goes on from here.")
        return INTERRUPTED


def main() -> None:
    tune_interpreter()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = execute(sys.argv[1:])
    gc.freeze()  # spares the collector a last pass over every loaded library
    sys.exit(status)
