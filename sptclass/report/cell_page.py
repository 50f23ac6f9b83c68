"""A cell's `report.html`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sptclass.arrays import finite_median
from sptclass.data import CLASSES
from sptclass.motion.features import MEANINGS
from sptclass.report.drawing_data import drawing_data
from sptclass.report.pages import UNKNOWN, number, percent, render
from sptclass.results import Cell
from sptclass.study.dwell import class_numbers
from sptclass.study.record import CellRecord
from sptclass.study.shares import separability_caution

# The figure that describes each class beside D: its column, name and unit.
OWN_FIGURES = {
    "OU": ("confinement_radius_um", "confinement radius", "µm"),
    "DIR": ("speed_um_s", "speed", "µm/s"),
    "FBM": ("hurst", "Hurst exponent", ""),
    "CTRW": ("mean_pause_s", "mean pause", "s"),
}
_CALIBRATION = (
    ("pixel_size_um", "Pixel size", "µm"),
    ("frame_interval_s", "Frame interval", "s"),
    ("exposure_s", "Exposure", "s"),
)
_rough = partial(number, digits=2)
_QUALITY: tuple[tuple[str, str, Callable[[float | None], str], str], ...] = (
    ("snr", "signal to noise", number, ""),
    ("precision_px", "precision of a position", _rough, "px"),
    ("spots_per_frame", "spots a frame", number, ""),
    ("density_per_um2", "spots per µm²", _rough, ""),
    ("bleaching", "of the spots lost by the end", percent, ""),
    ("drift_px", "drift of the field", _rough, "px"),
    ("long_step_share", "of steps near the link distance", percent, ""),
    ("pixel_locking", "pixel locking", percent, ""),
    ("dropped_track_share", "of tracks too short to classify", percent, ""),
)


@dataclass(frozen=True)
class _Stay:
    """One class's row in the table of what happens along the tracks."""

    name: str
    time_share: float
    n_exits: int
    dwell: float
    rates: list[float]


def cell_page(name: str, cell: Cell, record: CellRecord) -> str:
    drawing = drawing_data(cell)
    values = {
        "name": name,
        "file_name": Path(cell.source).name,
        "record": record,
        "drawing": {**drawing, "meanings": MEANINGS, "ownFigures": OWN_FIGURES},
        "caution": separability_caution(cell.classification.confusion),
        "n_drawn": len(drawing["trackIds"]),
        "drift_removed": cell.quality.drift_path_px is not None,
        "medians": dict(_class_medians(cell)),
        "stays": list(_stays(record)),
        "time_unit": "s" if cell.calibration.frame_interval_s else "frame",
        "quality": [
            (show(record.quality[figure]), unit, label)
            for figure, label, show, unit in _QUALITY
            if record.quality[figure] is not None
        ],
        "used": list(_values_used(cell)),
        "settings": cell.settings.to_toml(),
    }
    return render("cell.html", values)


def _class_medians(cell: Cell) -> Iterator[tuple[str, tuple[str, str]]]:
    """Each class's median D and own figure, as text."""
    segments, labels = cell.segments, class_numbers(cell.segments)

    def median(column: str, place: int) -> str:
        return number(finite_median(segments[column].to_numpy(float)[labels == place]), 2)

    for place, name in enumerate(CLASSES):
        own = ""
        if name in OWN_FIGURES:
            column, label, unit = OWN_FIGURES[name]
            value = median(column, place)
            own = "" if value == UNKNOWN else f"{label} {value} {unit}"
        yield name, (median("d_um2_s", place), own)


def _stays(record: CellRecord) -> Iterator[_Stay]:
    occupancy, interval = record.occupancy, record.calibration["frame_interval_s"] or 1
    for place, name in enumerate(CLASSES if occupancy else ()):
        if occupancy and occupancy.frames[place]:
            yield _Stay(
                name,
                occupancy.time_shares[place],
                occupancy.exits[place],
                occupancy.dwell_frames[place] * interval,
                (occupancy.rates_per_frame[place] / interval).tolist(),
            )


def _values_used(cell: Cell) -> Iterator[tuple[str, str, str]]:
    """Each value's name, the value, and where it came from."""
    for field_name, label, unit in _CALIBRATION:
        value = getattr(cell.calibration, field_name)
        source = cell.calibration.sources.get(field_name, "")
        yield label, "unknown" if value is None else f"{number(value, 4)} {unit}", source
    for name, chosen in cell.chosen.items():
        stem, _, ending = name.rpartition("_")
        unit = {"px": "px", "um": "µm", "s": "s"}.get(ending, "")
        label = (stem if unit else name).replace("_", " ").capitalize().replace("Psf", "PSF")
        yield label, f"{number(chosen.value, 4)} {unit}", chosen.source
