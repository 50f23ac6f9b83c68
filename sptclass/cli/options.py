"""How the settings classes appear on the command line."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import App, ArgumentCollection, Group, Parameter, Token

from sptclass.settings import (
    BatchSettings,
    InputSettings,
    MotionSettings,
    Settings,
    TrackingSettings,
)

FLAT = Parameter(name="*")
OUTPUT = Parameter(name=["--output", "-o"])
_SWITCHABLE = Parameter(name="*", negative=None, negative_none=(), negative_iterable=())

InputOptions = Annotated[InputSettings, FLAT, Parameter(group=Group("Input", sort_key=1))]
TrackingOptions = Annotated[
    TrackingSettings, _SWITCHABLE, Parameter(group=Group("Tracking", sort_key=2))
]
MotionOptions = Annotated[
    MotionSettings, _SWITCHABLE, Parameter(group=Group("Classification", sort_key=3))
]
BatchOptions = Annotated[BatchSettings, FLAT, Parameter(group=Group("Batch", sort_key=4))]
SettingsFile = Annotated[
    Path | None,
    Parameter(help="A settings.toml, as saved with every result. Options given here outrank it."),
]


def apply_settings_file(app: App, commands: tuple[str, ...], arguments: ArgumentCollection) -> None:
    """Fill in, from the file of `--settings`, the options that were not typed."""
    by_field = {argument.field_info.name: argument for argument in arguments}
    if "settings" not in by_field or not by_field["settings"].tokens:
        return
    path = by_field["settings"].tokens[0].value
    for stage in asdict(Settings.from_file(Path(path))).values():
        for name, value in stage.items():
            if value is not None and name in by_field and not by_field[name].tokens:
                by_field[name].append(Token(value=str(value), source=path))
