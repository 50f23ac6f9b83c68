import numpy as np
import pytest

from tests.movies import drawn, simulated, small, tracked
from tests.scoring import links, matched_rows, score


def line(start, stop, n=40):
    return np.linspace(start, stop, n)


def track_lengths(tracks):
    return sorted(tracks.table()["track_id"].value_counts())


def test_beats_the_engine_on_a_crowded_movie():
    frames, truth = simulated(width=160, height=160, frames=200, spots=45, seed=11)
    engine, refined = (score(tracked(frames, refine=r).table(), truth) for r in (False, True))
    assert refined.link_errors < 0.5 * engine.link_errors
    assert refined.rmse_px < 0.8 * engine.rmse_px
    assert refined.pure_segments > 1.05 * engine.pure_segments


def test_the_error_is_near_the_photon_limit_and_is_known():
    rng = np.random.default_rng(0)
    paths = np.array([(14, 20), (40, 20)])[:, None] + rng.uniform(-0.5, 0.5, (2, 400, 2))
    spots = tracked(drawn(paths)).spots.query("track_id >= 0")
    particle = (spots["x"] > 27).to_numpy(int)
    error_px = np.std(spots[["x", "y"]].to_numpy() - paths[particle, spots["frame"]])
    photons, variance = 80 * 2 * np.pi * 1.15**2, 1.15**2
    least_squares_px = np.sqrt(variance / photons * (16 / 9 + 8 * np.pi * variance * 20 / photons))
    assert error_px == pytest.approx(least_squares_px, rel=0.1)  # Mortensen et al. 2010
    assert spots["precision"].median() == pytest.approx(error_px, rel=0.15)


def test_a_neighbour_does_not_pull_a_spot():
    lone = [[(10, 10)] * 100, [(45, 30)] * 100, [(10, 30)] * 100]
    spots = tracked(drawn([[(25, 20)] * 100, [(28.5, 20)] * 100, *lone], amplitude=200)).spots
    pair = (
        spots[spots["x"].between(20, 35) & (spots["track_id"] >= 0)].groupby("track_id")["x"].mean()
    )
    assert sorted(pair) == pytest.approx([25, 28.5], abs=0.05)


def test_a_spot_that_fades_below_the_threshold_is_found_again():
    amplitude = np.r_[[200] * 18, [90] * 4, [200] * 18]
    frames = drawn([line((10, 10), (40, 30))], amplitude=amplitude)
    assert track_lengths(tracked(frames, threshold=100, refine=False)) == [18, 18]
    assert track_lengths(tracked(frames, threshold=100)) == [40]


def test_no_spot_is_invented_in_a_frame_where_it_is_dark():
    amplitude = np.where(np.arange(40) % 7 == 3, 0, 100)
    spots = tracked(drawn([line((10, 10), (40, 30))], amplitude=amplitude)).spots
    assert spots["frame"].tolist() == np.flatnonzero(amplitude).tolist()


def test_a_stuck_spot_that_bleaches_does_not_hop_to_a_faint_neighbour():
    amplitude = np.array([[200] * 30 + [0] * 10, [70] * 40])
    spots = tracked(
        drawn([[(20, 20)] * 40, [(24.5, 20)] * 40], amplitude=amplitude),
        threshold=100,
        link_distance_px=6,
    )
    assert spots.spots["x"].to_numpy() == pytest.approx(20, abs=0.7)


def test_lone_spots_are_joined():
    frames = drawn([line((10, 10), (30, 20))], amplitude=100 * (np.arange(40) % 2))
    assert track_lengths(tracked(frames, refine=False)) == []
    assert track_lengths(tracked(frames)) == [20]


def test_two_spots_are_followed_through_a_merge():
    frames = drawn([[(28, 20)] * 40, line((16, 21.5), (40, 21.5))], amplitude=200)
    assert len(tracked(frames, refine=False).spots) < 76
    spots = tracked(frames).spots
    assert spots["track_id"].value_counts().tolist() == [40, 40]
    assert spots["y"].to_numpy() == pytest.approx(np.repeat([20, 21.5], 40), abs=0.4)


def test_tracks_are_cut_where_nothing_tells_who_is_who():
    approach = np.abs(np.linspace(-10, 10, 41))
    approach[18:23] = 0
    paths = [np.c_[28 + side * approach, np.full(41, 20)] for side in (-1, 1)]
    assert max(track_lengths(tracked(drawn(paths, amplitude=200)))) < 30


def test_links_keep_within_the_limits_that_were_set():
    frames, _ = small(blinking=0.2)
    spots = tracked(frames, link_distance_px=1.5, gap_distance_px=2.5, max_gap=1).table()
    steps = np.diff(spots[["frame", "x_px", "y_px"]].to_numpy()[links(spots)], axis=1)[:, 0]
    assert set(steps[:, 0]) == {1, 2}
    assert (np.hypot(steps[:, 1], steps[:, 2]) <= np.where(steps[:, 0] == 1, 1.5, 2.5)).all()


def test_no_class_loses_more_of_its_spots():
    frames, truth = simulated(frames=150, spots=50, photons=300, seed=5)
    spots = tracked(frames).table().dropna(subset="track_id").reset_index(drop=True)
    found = truth.index.isin(matched_rows(spots, truth))
    assert truth.assign(found=found).groupby("true_class")["found"].mean().min() > 0.97
