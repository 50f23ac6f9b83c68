import numpy as np
import pytest

from sptclass.simulate.processes import ProcessRanges, fractional
from sptclass.validation import baselines
from sptclass.validation.baselines import FASTER, FREE, SLOWER, STILL


def walks(seed, n, length=100):
    return np.random.default_rng(seed).standard_normal((n, length, 2)).cumsum(axis=1)


def test_max_distance_is_the_papers_statistic():
    tracks = 7 * walks(0, 20) + 3
    reach = np.linalg.norm(tracks - tracks[:, :1], axis=2).max(axis=1)
    spread = np.sqrt((np.diff(tracks, axis=1) ** 2).sum(axis=(1, 2)) / 2)
    assert baselines.max_distance(tracks) == pytest.approx(reach / spread)


def test_the_distance_test_rejects_one_brownian_track_in_forty_on_each_side():
    quantiles = baselines.brownian_quantiles(np.random.default_rng(1), 100)
    verdicts = baselines.distance_verdicts(walks(2, 4000), quantiles)
    assert [np.mean(verdicts == side) for side in (SLOWER, FASTER)] == pytest.approx(
        [0.025, 0.025], abs=0.01
    )


def test_the_mss_slope_of_a_straight_line_is_one():
    line = np.arange(100)[None, :, None] * np.array([0.3, -0.4])
    assert baselines.mss_slope(line) == pytest.approx(1)


@pytest.mark.parametrize("hurst", [0.2, 0.5, 0.75])
def test_the_mss_slope_of_a_long_fractional_track_is_its_hurst_exponent(hurst):
    ranges = ProcessRanges(hurst_low=(hurst, hurst), hurst_high=(hurst, hurst))
    tracks = fractional(np.random.default_rng(3), 10, 4000, 1, ranges)
    assert baselines.mss_slope(tracks).mean() == pytest.approx(hurst, abs=0.02)


def test_mss_verdicts_of_plain_cases():
    free = walks(4, 200)
    cases = {
        STILL: np.diff(walks(5, 200, 101), axis=1),
        SLOWER: np.abs(free % 10 - 5),  # reflected in a box
        FREE: free,
        FASTER: free + np.arange(100)[:, None],
    }
    for verdict, tracks in cases.items():
        assert np.mean(baselines.mss_verdicts(tracks) == verdict) > 0.9
