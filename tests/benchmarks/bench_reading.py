"""Reading each kind of input, against its own library's read of the same file."""

import sys
from functools import partial

import liffile
import nd2
import numpy as np
import pandas as pd
import tifffile
from pylibCZIrw.czi import open_czi

from sptclass.data import Tracks
from sptclass.io import write_trackmate_xml
from tests.benchmarks.harness import Figure, best_seconds, process_cost
from tests.io import files

MOVIE_SHAPE = (400, 512, 512)
CSV_ROWS = 10_000_000
XML_MB = 500
TRACK_LENGTH = 100
READ_IN_A_PROCESS = (
    "import sys, pathlib, sptclass.io, sptclass.settings as settings\n"
    "field, = sptclass.io.list_fields(pathlib.Path(sys.argv[1]), settings.InputSettings())\n"
    "with field.open(): pass"
)


def measure(scratch):
    yield from movie_figures(scratch)
    yield from csv_figures(scratch / "tracks.csv")
    yield from xml_figures(scratch / "tracks.xml")


def read_every_frame(path):
    with files.fields(path)[0].open() as movie:
        for frame in range(movie.n_frames):
            movie.read_frame(frame)


def write_tiff(path, frames, **layout):
    tifffile.imwrite(path, frames, metadata={"axes": "TYX"}, **layout)


def write_folder(path, frames):
    path.mkdir()
    for number, frame in enumerate(frames):
        tifffile.imwrite(path / f"{number:04}.tif", frame)


def write_czi(path, frames):
    files.write_czi(path, {(0, t, 0): frame for t, frame in enumerate(frames)})


def write_micromanager(path, frames):
    planes = {(0, 0, t, 0): frame for t, frame in enumerate(frames)}
    files.write_micromanager(path, planes, {"Frames": len(frames)})


def read_czi(path):
    with open_czi(str(path)) as czi:
        return [czi.read(plane={"T": t}) for t in range(*czi.total_bounding_box["T"])]


def read_tiff(path):
    """On one thread, as ours is timed."""
    return tifffile.imread(sorted(path.iterdir()) if path.is_dir() else path, maxworkers=1)


MOVIE_FORMATS = {
    "ImageJ TIFF": (partial(write_tiff, imagej=True, byteorder=">"), read_tiff),
    "OME-TIFF": (partial(write_tiff, ome=True), read_tiff),
    "compressed TIFF": (partial(write_tiff, compression="zstd"), read_tiff),
    "Micro-Manager": (write_micromanager, read_tiff),
    "STK": (files.write_stk, read_tiff),
    "folder of frames": (write_folder, read_tiff),
    "CZI": (write_czi, read_czi),
    "ND2": (lambda path, frames: files.write_nd2(path, frames, range(len(frames))), nd2.imread),
    "LIF": (lambda path, frames: files.write_lif(path, {"movie": frames}), liffile.imread),
}


def movie_figures(scratch):
    frames = np.random.default_rng(0).integers(100, 400, MOVIE_SHAPE, np.uint16)
    for name, (write, read) in MOVIE_FORMATS.items():
        path = scratch / f"{name}.{name.lower() if name in ('ND2', 'LIF') else 'tif'}"
        write(path, frames)
        ratio = best_seconds(partial(read_every_frame, path)) / best_seconds(partial(read, path))
        yield Figure(f"{name}, against its library", ratio, "×", "at most 1.5")
        if path.is_file():
            path.unlink()


def random_spots(n_spots):
    rng, row = np.random.default_rng(0), np.arange(n_spots)
    track = row // TRACK_LENGTH
    x, y = rng.uniform(0, 50, (2, n_spots)).round(4)
    return pd.DataFrame(
        {"track_id": track, "frame": track // 50 + row % TRACK_LENGTH, "x": x, "y": y}
    )


def csv_figures(path):
    """Rows in frame order, as detectors write them, have to be sorted; rows in track order not."""
    spots = random_spots(CSV_ROWS)
    for order in ("track_id", "frame"):
        rows = spots.sort_values(order, kind="stable").itertuples(index=False, name=None)
        with path.open("w", encoding="utf-8") as file:
            file.write("track_id,frame,x_um,y_um\n")
            file.writelines(map("%d,%d,%.4f,%.4f\n".__mod__, rows))
        ours, theirs = (
            best_seconds(partial(read, path)) for read in (files.read_tracks, pd.read_csv)
        )
        name = f"CSV of 10 million rows by {order}, against pandas"
        yield Figure(name, ours / theirs, "×", "at most 1.5")


def write_xml(path, n_spots):
    tracks = Tracks(random_spots(n_spots).assign(quality=12.3456), "um")
    ends = tracks.spots.groupby("track_id").frame.agg(first_frame="min", last_frame="max")
    segments = ends.reset_index().assign(**{"class": "BM"})
    return partial(write_trackmate_xml, path, tracks, segments, None, None, 3.0)


def xml_figures(path):
    """Our own files have few features a spot, and so the most spots for their size."""
    yield Figure(
        "Writing trackmate.xml, 48,000 spots", best_seconds(write_xml(path, 48_000)), "s", "0.1"
    )
    write_xml(path, int(48_000 * XML_MB * 1e6 / path.stat().st_size))()
    cost = process_cost(sys.executable, "-c", READ_IN_A_PROCESS, path)
    name = f"TrackMate XML of {path.stat().st_size / 1e6:.0f} MB"
    yield Figure(f"{name}, memory", cost.peak_mb, "MB", "under 1000")
    yield Figure(f"{name}, time", cost.seconds, "s")
