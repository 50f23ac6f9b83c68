import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from sptclass.errors import SettingsError
from sptclass.tracking.pairing import best_pairs, near_pairs
from sptclass.tracking.spots import NONE, Places, group_quantiles, track_ids

seeds = st.integers(0, 2**32)


def scattered(rng, n):
    return Places(rng.integers(0, 5, n), rng.uniform(-5, 60, n), rng.uniform(-5, 30, n))


@given(seeds, st.sampled_from([0.2, 2.0, 5.0, 9.0, 40.0]))
def test_near_pairs_are_those_of_a_full_search(seed, reach_px):
    rng = np.random.default_rng(seed)
    a, b = scattered(rng, 80), scattered(rng, 90)
    near = np.hypot(a.x[:, None] - b.x, a.y[:, None] - b.y) <= reach_px
    expected = np.argwhere(near & np.isin(b.frame - a.frame[:, None], [-1, 2]))
    assert np.c_[near_pairs(a, b, reach_px, [-1, 2])[:2]].tolist() == expected.tolist()


@given(seeds, st.floats(0.02, 0.9), st.booleans())
def test_best_pairs_gain_as_much_as_the_dense_solver(seed, density, with_ties):
    rng = np.random.default_rng(seed)
    gains = rng.uniform(-1, 4, (30, 25)) * (rng.random((30, 25)) < density)
    gains = gains.round() if with_ties else gains
    i, j = np.nonzero(gains)
    chosen = best_pairs(i, j, gains[i, j])
    assert len(set(i[chosen])) == len(set(j[chosen])) == chosen.sum()
    best = gains.clip(0)[linear_sum_assignment(gains.clip(0), maximize=True)].sum()
    assert gains[i, j][chosen].sum() == pytest.approx(best, abs=1e-4)


def test_a_hopeless_number_of_neighbours_is_refused_before_it_is_built():
    crowd = scattered(np.random.default_rng(0), 100_000)
    with pytest.raises(SettingsError, match="--link-distance"):
        near_pairs(crowd, crowd, 30, [1])


def test_tracks_are_numbered_by_their_first_spots():
    assert track_ids(np.array([4, NONE, 3, 5, NONE, NONE])).tolist() == [0, -1, 1, 1, 0, 1]


def test_group_quantiles_are_those_of_each_group():
    rng = np.random.default_rng(3)
    groups, values = rng.integers(40, size=500), rng.integers(30, size=500) / 7
    wanted = [np.quantile(values[groups == group], 0.8, method="nearest") for group in groups]
    np.testing.assert_array_equal(group_quantiles(groups, values, 0.8), wanted)
