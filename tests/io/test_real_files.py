"""Every public file gives its manifest's counts and calibration, or is refused with the cause."""

import csv

import liffile
import nd2
import numpy as np
import pytest
import tifffile
from pylibCZIrw.czi import open_czi

from sptclass.data import UNLINKED
from sptclass.errors import InputError
from tests.io.files import cut, fields, read_movie, read_tracks, refusal, told, written

REFUSED = {
    "v2.2.0_sktracker.xml": "91 spots but no tracks",
    "v0_2011_legacy_FakeTracks.xml": "older than version 2",
    "untracked_no_TrackID_Position.csv": "no track column",
    "flika_movie_bw.tif": "85 are missing",
    "tubhiswt_C0.ome.tif": "no time axis",
    "tubhiswt_C1.ome.tif": "no time axis",
    "lif_xzt.lif": "no series of XY images",
}
# Frames, height, width, pixel size and interval, for the first channel and slice.
MOVIES = {
    "freetrace_sample0_real.tiff": (100, 102, 108, 0.16, 0.011747),
    "isbi_vesicle_snr7_low_crop.tiff": (100, 194, 196, None, None),
    "freetrace_rgb_real1.tiff": (50, 224, 76, None, None),
    "FakeTracks.tif": (50, 128, 128, None, None),
    "mosaic_virus_3frames.tif": (3, 275, 229, None, None),
    "pims_stuck.tif": (5, 512, 512, None, None),
    "flika_model_puff.stk": (51, 20, 20, None, None),
    "mm_multipos_MMStack.ome.tif": (10, 256, 256, 5.2304, 5.0),
    "sktracker_CZT_peaks.ome.tif": (4, 48, 56, 0.065, 10.0),
    "pims_cluster.nd2": (3, 31, 38, 0.167809, 10.65),
    "czi_t3_c2_z5.czi": (3, 170, 240, 0.0905767, 60.075),
    "lif_combined_scan.lif": (2, 64, 64, 3.968, 8.271),
}
INTERVALS = {
    "v7.14_celegans_3d.xml": 120,
    "v4.0.1_extrack_example.xml": 0.06,
    "extrack_AV51_exp1_3.xml": 0.06,
    "v7.7.1_vesicles_before_latB.xml": 0.060035,
    "ms2_cell1_spots.csv": 3.00168,
    "c2c12_cell3_original.csv": 3,
    "standard_csv.csv": 0.0045,
}


@pytest.fixture(scope="module")
def manifest(shared):
    with (shared / "real" / "MANIFEST.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    paths = (shared / "real" / row["path"] for row in rows)
    return {path.name: {**row, "path": path} for path, row in zip(paths, rows, strict=True)}


def near(values, share):
    return tuple(value and pytest.approx(value, rel=share) for value in values)


def expected_unit(stated):
    if stated.startswith("not stored"):
        return "unknown"
    return "px" if stated.startswith("pixel") or "pixelwidth 1.0)" in stated else "um"


def test_every_track_file(manifest):
    names = manifest.keys() - REFUSED.keys() - MOVIES.keys()
    assert len(names) == 32
    for name in sorted(names):
        row = manifest[name]
        tracks = read_tracks(row["path"])
        lengths = tracks.spots.track_id.value_counts().drop(UNLINKED, errors="ignore")
        assert lengths.sum() == int(row["n_points"]), name
        if "split or merge" not in told(tracks):
            counts = (len(lengths), sum(lengths >= 90), lengths.max())
            assert counts == tuple(
                int(row[n]) for n in ("n_tracks", "n_tracks_ge90", "longest_track")
            )
        assert tracks.unit == expected_unit(row["units"]), name
        assert (tracks.calibration.frame_interval_s,) == near([INTERVALS.get(name)], 1e-4)
        assert ("3D" in told(tracks)) == ("3D" in row["what"]), name


def test_icy_and_trackmate_files_of_the_same_tracks_give_the_same_pieces(manifest):
    def pieces(name):
        spots = read_tracks(manifest[name]["path"]).spots.query("track_id >= 0")
        return sorted(spots.groupby("track_id").x.agg(lambda x: tuple(x.round(6))))

    assert pieces("FakeTracks_Icy.xml") == pieces("stracking_FakeTracks.xml")


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_cause(manifest, name):
    assert REFUSED[name] in refusal(manifest[name]["path"])


@pytest.mark.parametrize("name", MOVIES)
def test_every_movie(manifest, name, tmp_path):
    path = manifest[name]["path"]
    movie, frames = read_movie(path, channel=1, z_slice=1)
    scales = (movie.calibration.pixel_size_um, movie.calibration.frame_interval_s)
    assert (*frames.shape, *scales) == near(MOVIES[name], 2e-3)
    half = cut(written(tmp_path / name, path.read_bytes()), 0.5)
    with pytest.raises(InputError, match="cut short"):
        read_movie(half, -1, channel=1, z_slice=1)


def test_the_chosen_planes_are_those_of_each_formats_library(manifest):
    def check(name, expected, field=0, **options):
        np.testing.assert_array_equal(read_movie(path(name), field, **options)[1], expected)

    def path(name):
        return manifest[name]["path"]

    check(name := "pims_cluster.nd2", nd2.imread(path(name))[:, 4, 1], channel=2, z_slice=5)
    check(
        name := "lif_combined_scan.lif",
        liffile.imread(path(name))[:, 3, 2, 1],
        3,
        channel=2,
        z_slice=3,
    )
    check(name := "sktracker_CZT_peaks.ome.tif", tifffile.imread(path(name))[:, 2], z_slice=3)
    check(name := "flika_model_puff.stk", tifffile.imread(path(name), is_imagej=False))
    check(name := "mm_multipos_MMStack.ome.tif", tifffile.imread(path(name))[:, 1], 1)
    assert [field.name for field in fields(path(name))] == ["Pos0", "Pos1"]
    with open_czi(str(path(name := "czi_t3_c2_z5.czi"))) as czi:
        planes = [czi.read(plane={"T": t, "Z": 3, "C": 1})[..., 0] for t in range(3)]
    check(name, planes, channel=2, z_slice=4)
