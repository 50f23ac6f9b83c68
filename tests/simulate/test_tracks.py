import numpy as np
import pytest

from sptclass.errors import SettingsError
from sptclass.simulate.camera import SUBSTEPS, balanced_labels, camera_benchmark, camera_paths
from sptclass.simulate.paper import clean_benchmark
from sptclass.simulate.processes import ProcessRanges, unit_paths
from sptclass.simulate.settings import TrackSimulation
from sptclass.simulate.switching import switching_benchmark
from sptclass.simulate.tracks import simulate_tracks

FIXED = ProcessRanges(
    pull=(0.3, 0.3), drift=(0.5, 0.5), hurst_low=(0.2, 0.2), hurst_high=(0.2, 0.2)
)


def msd(positions, lag):
    """Of one coordinate."""
    return np.mean((positions[:, lag:] - positions[:, :-lag]) ** 2)


@pytest.mark.parametrize(
    ("label", "closed_form"),
    [
        (0, lambda t: t),
        (1, lambda t: (1 - np.exp(-0.3 * t)) / 0.3),
        (2, lambda t: t + (0.5 * t) ** 2 / 2),
        (3, lambda t: t**0.4),
        (5, lambda t: 0),
    ],
)
def test_processes_follow_their_msd(label, closed_form):
    paths = unit_paths(np.random.default_rng(0), np.full(600, label), 100, 4, FIXED)[:, :, 0]
    for lag in (1, 4, 12):
        assert msd(paths, lag) == pytest.approx(closed_form(lag), rel=0.04)


def test_confined_motion_starts_in_equilibrium():
    paths = unit_paths(np.random.default_rng(0), np.ones(4000, int), 2, 4, FIXED)
    assert paths[:, 0, 0].var() == pytest.approx(1 / 0.6, rel=0.06)


def test_ctrw_pauses_last_from_1_to_20_frames():
    paths = camera_paths(np.random.default_rng(0), np.full(200, 4), 300, np.ones(200), 0.03)
    moves = np.diff(paths.reshape(200, -1, 2), axis=1).any(axis=2)
    pauses = np.concatenate([np.diff(np.flatnonzero(track)) - 1 for track in moves]) / SUBSTEPS
    assert (pauses.min(), pauses.max()) == (1, 20)


def test_the_camera_adds_blur_and_noise():
    known = camera_benchmark(
        np.random.default_rng(0), np.zeros(800, int), 100, (0.1, 0.1), (0.03, 0.03)
    )
    blur_share = (1 - SUBSTEPS**-2) / 3
    expected = 2 * 0.1 / 30 * (1 - blur_share) + 2 * 0.03**2
    assert msd(known.positions_um, 1) == pytest.approx(expected, rel=0.02)


def test_the_papers_tracks_follow_table_1():
    known = clean_benchmark(np.random.default_rng(0), balanced_labels(1000), 100)
    assert not known.positions_um[:, 0].any()
    steps = np.diff(known.positions_um, axis=1) / np.sqrt(2 * known.d_um2_s / 30)[:, None, None]
    assert steps[0::5].var() == pytest.approx(1, rel=0.02)
    np.testing.assert_allclose(steps[2::5].mean(axis=(0, 1)), 0.6 / np.sqrt(2), rtol=0.06)
    jumps = steps[4::5].any(axis=2)
    assert not (jumps[:, 1:] & jumps[:, :-1]).any()


def test_the_papers_fbm_leaves_numpys_global_state_alone():
    np.random.seed(1)
    expected = np.random.random()
    np.random.seed(1)
    clean_benchmark(np.random.default_rng(0), np.full(2, 3), 30)
    assert np.random.random() == expected


def test_switching_tracks_switch_once_and_do_not_leap():
    known = switching_benchmark(np.random.default_rng(0), np.zeros(1500, int), noise_um=(0, 0))
    track, before = np.nonzero(np.diff(known.d_um2_s))
    assert track.tolist() == list(range(1500))
    assert (before.min() + 1, before.max() + 1) == (60, 140)
    assert np.abs(np.diff(known.positions_um, axis=1)).max() < 6 * np.sqrt(2 / 30)


@pytest.mark.parametrize("options", [{}, {"clean": True}, {"switching": True}])
def test_the_table_is_seeded(options):
    settings = TrackSimulation(classes=("fbm", "Immobile"), number=4, length=30, **options)
    table = simulate_tracks(settings)
    assert table.equals(simulate_tracks(settings))
    assert len(table) == 120
    assert table.groupby("track_id")["true_class"].first().tolist() == ["FBM", "immobile"] * 2


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"classes": ("Levy",)}, "--classes"),
        ({"diffusion": (1, 0.1)}, "--diffusion"),
        ({"noise_um": (np.nan, 1)}, "--noise"),
        ({"number": 10**9}, "--number"),
        ({"clean": True, "switching": True}, "--switching"),
    ],
)
def test_wrong_options_are_named(options, named):
    with pytest.raises(SettingsError, match=named):
        simulate_tracks(TrackSimulation(**options))
