"""The settings of a run, one class a stage. Every default stands here once.

An option is its field's name less the unit: `pixel_size_um` is `--pixel-size` on the command line
and `pixel_size` in Python. The docstrings below the fields are the command's help.
"""

import math
import re
import tomllib
from dataclasses import asdict, dataclass, field, fields, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, Self

import tomli_w

from sptclass.errors import SettingsError

FORMAT_VERSION = 1
NO_ROIS, SHIPPED_MODELS = "none", ("default", "paper")  # words where a path may stand
SPOT_SIZE_PX = 3.0
SHORTEST_SEGMENT, LONGEST_SEGMENT = 20, 1000


def option_name(field_name: str) -> str:
    """The name that users type for a field, without dashes in front."""
    return re.sub(r"_(um|s|px)$", "", field_name).replace("_", "-")


def check_range(stage: object, name: str, low: float, high: float, *, whole: bool = False) -> None:
    """Refuse a field that is set, but not to a number from `low` to `high`."""
    value = getattr(stage, name)
    if value is None and getattr(type(stage), name, None) is None:
        return
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and math.isfinite(value) and low <= value <= high):
        kind = "a whole number" if whole else "a number"
        span = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise SettingsError(f"--{option_name(name)} must be {kind} {span}, not {value!r}.")
    object.__setattr__(stage, name, int(value) if whole else float(value))


def _fold_case(stage: object, name: str, *keywords: object) -> None:
    value = getattr(stage, name)
    if isinstance(value, str) and value.strip().lower() in keywords:
        object.__setattr__(stage, name, value.strip().lower())


def _check_choice(stage: object, name: str, *choices: object) -> None:
    _fold_case(stage, name, *choices)
    value = getattr(stage, name)
    if value not in choices:
        listed = ", ".join(str(choice) for choice in choices if choice is not None)
        raise SettingsError(f"--{option_name(name)} must be one of {listed}, not {value!r}.")


def _check_text(stage: object, *names: str) -> None:
    for name in names:
        if not isinstance(value := getattr(stage, name), str | type(getattr(type(stage), name))):
            raise SettingsError(f"--{option_name(name)} must be text, not {value!r}.")


@dataclass(frozen=True)
class InputSettings:
    """How to read the input."""

    pixel_size_um: float | None = None
    """Width of a pixel at the sample, in µm. Read from the file if not given; never guessed."""
    frame_interval_s: float | None = None
    """Seconds from the start of one frame to the start of the next. Read from the file if not
    given; never guessed."""
    exposure_s: float | None = None
    """Seconds for which each frame collects light; 0 means no motion blur. Read from the file
    if not given."""
    channel: int | None = None
    """The channel to track, from 1 as in Fiji. Needed only if the movie has several."""
    z_slice: int | None = None
    """The Z slice to track, from 1. Needed only if the movie has both slices and time points."""
    columns: str | None = None
    """The columns of a track table whose header is unusual, such as
    track=Molecule,frame=Image,x=PosX,y=PosY."""
    unit: Literal["px", "um", "nm"] | None = None
    """The unit of the positions in a track file that does not state it."""
    rois: str | None = None
    """Cell outlines: an ImageJ .roi or RoiSet.zip, a label image, or a folder of these named
    like the movies. By default such a file beside the movie, else the whole movie is one cell.
    --rois none ignores outlines."""

    def __post_init__(self) -> None:
        check_range(self, "pixel_size_um", 0.001, 50)
        check_range(self, "frame_interval_s", 1e-6, 1e6)
        check_range(self, "exposure_s", 0, self.frame_interval_s or 1e6)
        check_range(self, "channel", 1, math.inf, whole=True)
        check_range(self, "z_slice", 1, math.inf, whole=True)
        _check_choice(self, "unit", None, "px", "um", "nm")
        _check_text(self, "columns", "rois")
        _fold_case(self, "rois", NO_ROIS)


@dataclass(frozen=True)
class TrackingSettings:
    """How to find spots and link them."""

    engine: Literal["auto", "trackmate", "builtin"] = "auto"
    """What finds and links the spots. Both give the same tracks; builtin is faster and needs no
    Java. auto is TrackMate where a working Fiji is found."""
    fiji: str | None = None
    """The Fiji folder, or a Maven endpoint to download. By default $SPTCLASS_FIJI, else the usual
    places."""
    spot_size_px: float | None = None
    """Diameter of a spot, in pixels. By default 3; more if the spots are wide or faint and no
    threshold is given."""
    threshold: float | None = None
    """The least quality of a spot, as in TrackMate's LoG detector. Chosen from the movie's noise
    if not given."""
    link_distance_px: float | None = None
    """The longest step from one frame to the next, in pixels. Chosen from the movie if not
    given."""
    gap_distance_px: float | None = None
    """The longest step across missing frames, in pixels. Chosen from the movie if not given."""
    max_gap: int = 2
    """The most frames in a row that a track may miss (TrackMate's max frame gap minus 1)."""
    refine: bool = True
    """Fit each position to the measured spot shape and mend broken tracks. --no-refine keeps the
    engine's spots and links exactly."""

    def __post_init__(self) -> None:
        _check_choice(self, "engine", "auto", "trackmate", "builtin")
        check_range(self, "spot_size_px", 1, 50)
        check_range(self, "threshold", 0, math.inf)
        check_range(self, "link_distance_px", 0.01, 200)
        check_range(self, "gap_distance_px", 0.01, 200)
        check_range(self, "max_gap", 0, 50, whole=True)
        _check_choice(self, "refine", True, False)
        _check_text(self, "fiji")


@dataclass(frozen=True)
class MotionSettings:
    """How to cut tracks into segments and classify them."""

    drift: bool = True
    """Remove drift that the whole field shares. --no-drift leaves it in."""
    immobility_px: float = 1.0
    """A spot that moves less than this many pixels counts as not having moved. 0 turns it off."""
    length: int = 100
    """Points in a segment. Longer tracks are cut into segments."""
    min_length: int | None = None
    """The fewest points in a segment; shorter pieces are counted and left out. By default 90% of
    the length."""
    model: str = "default"
    """The classifier: default, paper (as published, for noise-free tracks), or a file from
    sptclass train."""
    along_track: bool = False
    """Also find where each track changes its motion, in states.csv."""

    def __post_init__(self) -> None:
        check_range(self, "immobility_px", 0, 100)
        check_range(self, "length", SHORTEST_SEGMENT, LONGEST_SEGMENT, whole=True)
        check_range(self, "min_length", SHORTEST_SEGMENT, self.length, whole=True)
        _check_choice(self, "drift", True, False)
        _check_choice(self, "along_track", True, False)
        _check_text(self, "model")
        _fold_case(self, "model", *SHIPPED_MODELS)

    @property
    def fewest_points(self) -> int:
        """`min_length`, or what it defaults to."""
        return self.min_length or max(SHORTEST_SEGMENT, math.ceil(9 * self.length / 10))


@dataclass(frozen=True)
class BatchSettings:
    """How to group the inputs and share out the work. None of it changes a cell's result."""

    sheet: Path | None = None
    """A table of file, condition and replicate. By default first-level sub-folders are
    conditions."""
    jobs: int | None = None
    """How many cores to use. By default all."""
    scheduler: str | None = None
    """Address of a Dask scheduler, to run on a cluster."""

    def __post_init__(self) -> None:
        check_range(self, "jobs", 1, math.inf, whole=True)


@dataclass(frozen=True)
class Settings:
    """All that decides a cell's result."""

    input: InputSettings = field(default_factory=InputSettings)
    tracking: TrackingSettings = field(default_factory=TrackingSettings)
    motion: MotionSettings = field(default_factory=MotionSettings)

    def with_options(self, **options: Any) -> Self:
        """A copy with some fields changed, each named as a field or as its option."""
        changes: dict[str, dict[str, Any]] = {stage.name: {} for stage in fields(self)}
        for name, value in options.items():
            stage, field_name = self._locate(name)
            if field_name in changes[stage]:
                raise SettingsError(f"{name} is set twice.")
            changes[stage][field_name] = str(value) if isinstance(value, Path) else value
        stages = {name: replace(getattr(self, name), **new) for name, new in changes.items()}
        return replace(self, **stages)

    def _locate(self, name: str) -> tuple[str, str]:
        places = {
            spelling: (stage.name, setting.name)
            for stage in fields(self)
            for setting in fields(getattr(self, stage.name))
            for spelling in (setting.name.replace("_", "-"), option_name(setting.name))
        }
        if (place := places.get(name.lower().replace("_", "-"))) is None:
            known = ", ".join(sorted({field_name for _, field_name in places.values()}))
            raise SettingsError(f"There is no setting {name!r}. The settings are: {known}.")
        return place

    def to_toml(self) -> str:
        """The text of a file for `--settings`. What is automatic is left out."""
        sections = {
            stage: {name: value for name, value in values.items() if value is not None}
            for stage, values in asdict(self).items()
        }
        return tomli_w.dumps({"format_version": FORMAT_VERSION, **sections})

    @classmethod
    def from_file(cls, path: Path) -> Self:
        """Read a TOML file. A setting may stand in any section, or in none."""
        try:
            return cls().with_options(**_flattened(tomllib.loads(path.read_text("utf-8-sig"))))
        except (OSError, ValueError) as error:
            raise SettingsError(
                f"{path}: {str(error).rstrip('.')}. Correct the settings file, or start from the "
                "settings.toml that is saved with every result."
            ) from error


def _flattened(document: dict[str, Any]) -> dict[str, Any]:
    if not document:
        raise SettingsError("It holds no settings")
    if int(str(document.pop("format_version", FORMAT_VERSION))) > FORMAT_VERSION:
        raise SettingsError("A newer sptclass wrote these settings; upgrade sptclass")
    options: dict[str, Any] = {}
    for key, entry in document.items():
        for name, value in (entry if isinstance(entry, dict) else {key: entry}).items():
            if name in options:
                raise SettingsError(f"{name} is set twice")
            options[name] = value
    return options
