"""XML that lists each track's detections: TrackMate's tracks-only export, Icy and ISBI 2012."""

from array import array
from dataclasses import replace
from pathlib import Path

import numpy as np

from sptclass.data import Ints
from sptclass.errors import InputError
from sptclass.io.calibration import Reading
from sptclass.io.tracks.branches import unbranched
from sptclass.io.tracks.points import Points, kept_ids, without_virtual
from sptclass.settings import InputSettings

ICY_VIRTUAL = "2"


class ParticleCollector:
    def __init__(self) -> None:
        self._header: dict[str, str] | None = None
        self._ids: list[str] = []
        self._links: list[tuple[str, str]] = []
        self._groups: list[dict[str, str]] = []
        self._detections = array("d")
        self.handlers = {
            "Tracks": self._set_header,
            "trackgroup": self._groups.append,
            "particle": self._add_track,
            "track": self._add_track,
            "detection": self._add_detection,
            "link": self._add_link,
        }

    def _set_header(self, attributes: dict[str, str]) -> None:
        self._header = attributes

    def _add_track(self, attributes: dict[str, str]) -> None:
        self._ids.append(attributes.get("id", "nan"))

    def _add_link(self, attributes: dict[str, str]) -> None:
        self._links.append((attributes["from"], attributes["to"]))

    def _add_detection(self, spot: dict[str, str]) -> None:
        position = float(spot["x"]), float(spot["y"]), float(spot.get("z", 0))
        is_virtual = spot.get("type") == ICY_VIRTUAL
        self._detections.extend((len(self._ids) - 1, float(spot["t"]), *position, is_virtual))

    def points(self, path: Path, settings: InputSettings) -> Points:
        if not self._ids:
            remedy = "Give XML with tracks, from TrackMate or Icy, or in ISBI's layout."
            raise InputError(path, "The XML holds no tracks.", remedy)
        index, frame, x, y, z, is_virtual = np.frombuffer(self._detections).reshape(-1, 6).T
        segment = index.astype(np.int64)
        track = kept_ids(self._ids)[segment]
        points = Points("ISBI XML", track, frame, x, y, z, usual_unit="px")
        if self._header is not None:
            return self._as_trackmate(points, self._header)
        if self._groups:
            return without_virtual(self._as_icy(points, segment), is_virtual > 0)
        return points

    def _as_trackmate(self, points: Points, header: dict[str, str]) -> Points:
        interval, unit = header.get("frameInterval"), header.get("timeUnits", "")
        stated = header.get("nTracks", str(len(self._ids)))
        note = f"The file announces {stated} tracks but holds {len(self._ids)}."
        return replace(
            points,
            format_name="TrackMate tracks-only XML",
            stated_unit=header.get("spaceUnits", ""),
            usual_unit="",
            readings=[Reading("frame_interval_s", interval, unit, "TrackMate XML")],
            warnings=[] if stated == str(len(self._ids)) else [note],
        )

    def _as_icy(self, points: Points, segment: Ints) -> Points:
        """Icy's tracks are segments. Those that a link joins end to start are one track."""
        note = f"The file has {len(self._groups)} track groups, which are analysed together."
        warnings = [note] if len(self._groups) > 1 else []
        order = np.lexsort((points.frame, segment))
        within = np.column_stack((order[:-1], order[1:]))[np.diff(segment[order]) == 0]
        has_repeats = np.any(np.diff(points.frame[within]) == 0)  # left for the common check
        if not self._links or has_repeats:
            return replace(points, format_name="Icy XML", warnings=warnings)
        names = [self._ids[n] for n in segment[order].tolist()]
        last = dict(zip(names, order.tolist(), strict=True))
        first = dict(zip(names[::-1], order[::-1].tolist(), strict=True))
        between = [(last[a], first[b]) for a, b in self._links if a in last and b in first]
        links = np.concatenate((within, np.array(between, np.int64).reshape(-1, 2)))
        track, cut = unbranched(points.track, points.frame, links)
        return replace(points, format_name="Icy XML", track=track, warnings=warnings + cut)
