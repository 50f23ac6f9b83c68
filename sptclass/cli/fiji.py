"""`sptclass fiji install`, `uninstall` and `check`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from sptclass.cli import display

app = App(name="fiji", help="Put sptclass into Fiji's menus, and check that Fiji works.")

FijiOption = Annotated[
    str | None, Parameter(help="The Fiji folder. By default $SPTCLASS_FIJI, else the usual places.")
]
_STYLES = {"ok": "green", "absent": "yellow", "not tried": "yellow", "wrong": "red"}


@app.command(sort_key=1)
def install(*, fiji: FijiOption = None) -> None:
    """Add Plugins > sptclass to a Fiji. Repeat it after upgrading or moving sptclass."""
    from sptclass.fiji.install import install

    folder = _chosen(fiji)
    _tell_set_aside(install(folder))
    display.say(f"Installed in {folder}. Restart Fiji, and look under Plugins > sptclass.")


@app.command(sort_key=2)
def check(*, fiji: FijiOption = None) -> bool:
    """Try Fiji, its Java, TrackMate and the scripts, and say how to mend what is wrong."""
    from sptclass.diagnosis import diagnose

    statuses = []
    for finding in diagnose(_chosen(fiji)):
        line = f"{finding.part:<10} {finding.status:<10} {finding.text}"
        display.say(line, _STYLES[finding.status])
        statuses.append(finding.status)
    return "wrong" not in statuses


@app.command(sort_key=3)
def uninstall(*, fiji: FijiOption = None) -> None:
    """Take sptclass out of a Fiji again."""
    from sptclass.fiji.install import uninstall

    folder = _chosen(fiji)
    _tell_set_aside(uninstall(folder))
    display.say(f"The scripts of sptclass are no longer in {folder}.")


def _chosen(option: str | None) -> Path:
    from sptclass.fiji.locate import local_fijis

    first, *others = local_fijis(option)
    for other in others:
        display.say(f"There is also a Fiji in {other}; name it with --fiji to use that one.")
    return first


def _tell_set_aside(paths: Sequence[Path]) -> None:
    for path in paths:
        display.say(f"A script had been changed by hand; that version is kept as {path}.")
