"""The parts of a TrackMate file around the spots and tracks: features, units, image, display."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from pathlib import Path

from sptclass.data import CLASSES, PAPER_PIXEL_UM, Tracks
from sptclass.errors import InputError
from sptclass.io.damage import reading
from sptclass.io.fields import stored_pixel_size_um
from sptclass.io.formats import TIFF, detect_format

# With one key for all three, TrackMate's window would colour everything by the track's class.
CLASS_FEATURES = {
    "Spot": "SPTCLASS_CLASS",
    "Edge": "SPTCLASS_EDGE_CLASS",
    "Track": "SPTCLASS_TRACK_CLASS",
}
OWN_ELEMENT = "sptclass"  # TrackMate skips it; it lets us read our own calibration back
FORMAT_VERSION = 1

_LEGEND = ", ".join(f"{index} {name}" for index, name in enumerate(CLASSES))
_CLASS = (f"Motion class ({_LEGEND})", "Class", "NONE", True)
# Key, name, short name, dimension, and whether it is a whole number.
_FEATURES = {
    "Spot": (
        ("QUALITY", "Quality", "Quality", "QUALITY", False),
        *((f"POSITION_{axis}", axis, axis, "POSITION", False) for axis in "XYZ"),
        ("POSITION_T", "T", "T", "TIME", False),
        ("FRAME", "Frame", "Frame", "NONE", True),
        ("RADIUS", "Radius", "R", "LENGTH", False),
        ("VISIBILITY", "Visibility", "Visibility", "NONE", True),
    ),
    "Edge": (
        ("SPOT_SOURCE_ID", "Source spot ID", "Source ID", "NONE", True),
        ("SPOT_TARGET_ID", "Target spot ID", "Target ID", "NONE", True),
        ("SPEED", "Speed", "Speed", "VELOCITY", False),
    ),
    "Track": (
        ("TRACK_INDEX", "Track index", "Index", "NONE", True),
        ("TRACK_ID", "Track ID", "ID", "NONE", True),
        ("NUMBER_SPOTS", "Number of spots", "N spots", "NONE", True),
        ("NUMBER_GAPS", "Number of gaps", "N gaps", "NONE", True),
        ("NUMBER_SPLITS", "Number of splits", "N splits", "NONE", True),
        ("NUMBER_MERGES", "Number of merges", "N merges", "NONE", True),
        ("NUMBER_COMPLEX", "Number of complex points", "N complex", "NONE", True),
        ("LONGEST_GAP", "Longest gap", "Longest gap", "NONE", True),
        ("TRACK_START", "Track start", "Start", "TIME", False),
        ("TRACK_STOP", "Track stop", "Stop", "TIME", False),
        ("TRACK_DURATION", "Track duration", "Duration", "TIME", False),
        ("TRACK_DISPLACEMENT", "Track displacement", "Displacement", "LENGTH", False),
        ("TRACK_MEAN_SPEED", "Track mean speed", "Mean speed", "VELOCITY", False),
    ),
}
_DISPLAY = {
    "name": "sptclass",
    "spotColorByType": "SPOTS",
    "spotColorByFeature": CLASS_FEATURES["Spot"],
    "spotMin": 0,
    "spotMax": len(CLASSES) - 1,
    "trackColorByType": "EDGES",
    "trackColorByFeature": CLASS_FEATURES["Edge"],
    "trackMin": 0,
    "trackMax": len(CLASSES) - 1,
    "colormap": "Jet",
}


@dataclass(frozen=True)
class Scale:
    """The units of the file."""

    length_unit: str
    pixel_width: float
    per_track_unit: float
    time_unit: str
    frame_time: float


def fiji_scale(tracks: Tracks, movie_path: Path | None) -> Scale:
    """TrackMate draws a spot at its position over the pixel width that Fiji finds in the movie.

    So positions follow that width, even where it is a placeholder or an option overrode it.
    """
    interval_s, pixel_um = tracks.calibration.frame_interval_s, tracks.calibration.pixel_size_um
    time = ("sec", interval_s) if interval_s else ("frame", 1.0)
    if tracks.unit == "unknown":
        return Scale("unknown", PAPER_PIXEL_UM, 1.0, *time)
    if tracks.unit == "um" and not (pixel_um and movie_path):
        return Scale("micron", pixel_um or PAPER_PIXEL_UM, 1.0, *time)
    unit, width = ("micron", pixel_um) if pixel_um else ("pixel", 1.0)
    if movie_path is not None:
        with suppress(InputError):  # the movie has gone, so there is nothing to match
            unit, width = _pixel_in_fiji(movie_path)
    return Scale(unit, width, width * (tracks.px_per_unit or 1), *time)


def _pixel_in_fiji(movie_path: Path) -> tuple[str, float]:
    if detect_format(movie_path) is TIFF and ".ome." not in movie_path.name.lower():
        from sptclass.io.movies.tiff_scales import pixel_in_imagej

        with reading(movie_path):
            return pixel_in_imagej(movie_path)
    stored_um = stored_pixel_size_um(movie_path)  # as Bio-Formats, which opens the rest, finds it
    return ("micron", stored_um) if stored_um else ("pixel", 1.0)


def _element(tag: str, attributes: Mapping[str, object], end: str = "/>") -> str:
    """An element's opening tag, less the characters that XML cannot hold."""
    pairs = (
        f' {key}="{escape(str(value))}"' for key, value in attributes.items() if value is not None
    )
    return re.sub("[\x00-\x1f\ud800-\udfff]", "?", f"<{tag}{''.join(pairs)}{end}") + "\n"


def opening(tracks: Tracks, scale: Scale) -> str:
    calibration = tracks.calibration
    own = {
        "format_version": FORMAT_VERSION,
        "unit": tracks.unit,
        "scale": scale.per_track_unit,
        "pixel_size_um": calibration.pixel_size_um,
        "frame_interval_s": calibration.frame_interval_s,
        "exposure_s": calibration.exposure_s,
    }
    units = {"spatialunits": scale.length_unit, "timeunits": scale.time_unit}
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<TrackMate version="7.10.0">\n'
        f"<Log>Written by sptclass. The feature 'Motion class' is {_LEGEND}.\n"
        "If the spots do not move with the movie, Fiji took its frames for Z slices: swap the "
        "two numbers in Image > Properties.</Log>\n"
        f"{_element(OWN_ELEMENT, own)}{_element('Model', units, '>')}"
        f"<FeatureDeclarations>\n{''.join(map(_declarations, _FEATURES))}</FeatureDeclarations>\n"
    )


def _declarations(kind: str) -> str:
    keys = ("feature", "name", "shortname", "dimension", "isint")
    features = (
        _element("Feature", dict(zip(keys, (*words, str(is_whole).lower()), strict=True)))
        for *words, is_whole in (*_FEATURES[kind], (CLASS_FEATURES[kind], *_CLASS))
    )
    return f"<{kind}Features>\n{''.join(features)}</{kind}Features>\n"


def closing(tracks: Tracks, scale: Scale, movie_path: Path | None, radius: float) -> str:
    """The manual detector and tracker stand for spots and links that were made elsewhere."""
    return f"""</Model>
<Settings>
{_image_elements(tracks, scale, movie_path)}\
<DetectorSettings DETECTOR_NAME="MANUAL_DETECTOR" RADIUS="{radius:.6g}"/>
<InitialSpotFilter feature="QUALITY" value="0.0" isabove="true"/>
<SpotFilterCollection/>
<TrackerSettings TRACKER_NAME="MANUAL_TRACKER"/>
<TrackFilterCollection/>
<AnalyzerCollection><SpotAnalyzers/><EdgeAnalyzers/><TrackAnalyzers/></AnalyzerCollection>
</Settings>
<GUIState state="ConfigureViews"/>
<DisplaySettings>{json.dumps(_DISPLAY)}</DisplaySettings>
</TrackMate>
"""


def _image_elements(tracks: Tracks, scale: Scale, movie_path: Path | None) -> str:
    if tracks.movie is not None:
        n_frames, (height, width) = tracks.movie.n_frames, tracks.movie.picture.shape
    else:
        pixels_per_unit = scale.per_track_unit / scale.pixel_width
        n_frames, height, width = (
            int(tracks.spots[column].to_numpy().max(initial=0) * factor) + 1
            for column, factor in (("frame", 1), ("y", pixels_per_unit), ("x", pixels_per_unit))
        )
    image = {
        "filename": movie_path.name if movie_path else "",
        "folder": movie_path.absolute().parent if movie_path else "",
        "width": width,
        "height": height,
        "nslices": 1,
        "nframes": n_frames,
        "pixelwidth": scale.pixel_width,
        "pixelheight": scale.pixel_width,
        "voxeldepth": 1.0,
        "timeinterval": scale.frame_time,
    }
    extent: dict[str, object] = {}
    for axis, size in zip("xyzt", (width, height, 1, n_frames), strict=True):
        extent |= {f"{axis}start": 0, f"{axis}end": size - 1}
    return _element("ImageData", image) + _element("BasicSettings", extent)
