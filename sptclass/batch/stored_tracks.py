"""Tracks kept exactly, in NumPy's format with no pickles, to classify again without tracking."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from sptclass.data import Calibration, Chosen, MovieSummary, Tracks

TRACKS_FILE = "tracks.npz"
FORMAT_VERSION = 1


def save_tracks(path: Path, tracks: Tracks) -> None:
    about = {
        "format_version": FORMAT_VERSION,
        "columns": list(tracks.spots),
        "unit": tracks.unit,
        "calibration": {**vars(tracks.calibration), "sources": dict(tracks.calibration.sources)},
        "warnings": tracks.warnings,
        "chosen": {name: asdict(chosen) for name, chosen in tracks.chosen.items()},
        "n_frames": tracks.movie and tracks.movie.n_frames,
    }
    arrays: dict[str, Any] = {
        f"spots_{name}": tracks.spots[name].to_numpy() for name in tracks.spots
    }
    if tracks.movie:
        arrays["picture"] = tracks.movie.picture
    np.savez(path, about=np.array(json.dumps(about, default=np.generic.item)), **arrays)


def load_tracks(path: Path) -> Tracks | None:
    """None if the file is gone, damaged or of another version: the movie can be tracked again."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            about = json.loads(arrays["about"].item())
            return _tracks(about, arrays) if about["format_version"] == FORMAT_VERSION else None
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None


def _tracks(about: dict[str, Any], arrays: np.lib.npyio.NpzFile) -> Tracks:
    import pandas as pd

    return Tracks(
        spots=pd.DataFrame({name: arrays[f"spots_{name}"] for name in about["columns"]}),
        unit=about["unit"],
        calibration=Calibration(**about["calibration"]),
        warnings=tuple(about["warnings"]),
        chosen={name: Chosen(**chosen) for name, chosen in about["chosen"].items()},
        movie=MovieSummary(about["n_frames"], arrays["picture"]) if about["n_frames"] else None,
    )
