import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import toeplitz
from scipy.stats import multivariate_normal

from sptclass.motion.expected_power import HURSTS, NOISES, PULLS, expected_power
from sptclass.motion.features import FEATURES, MEANINGS, N_SCALE_FREE, feature_matrix
from sptclass.motion.fits import Fits
from sptclass.motion.paper_features import paper_features
from sptclass.motion.paths import Paths
from sptclass.motion.spectrum import step_spectrum
from sptclass.simulate.camera import balanced_labels, camera_benchmark, observe
from sptclass.simulate.flaws import miss_frames
from sptclass.simulate.processes import ProcessRanges, unit_paths
from tests.paths import ROOT


def features(positions, blur=1.0):
    return feature_matrix(Fits(Paths.of(positions), blur), paper_features(positions), 10.0)


@given(st.floats(0, 7), st.booleans(), st.floats(-6, 6), st.floats(-1e3, 1e3))
def test_features_ignore_turning_mirroring_scale_and_place(angle, mirror, decades, shift):
    rng = np.random.default_rng(0)
    tracks = camera_benchmark(rng, balanced_labels(12, 6), 40).positions_um
    tracks = miss_frames(rng, tracks, np.full(12, 0.1))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    moved = ((tracks * [1, -1 if mirror else 1]) @ turn + shift) * 10**decades
    before, after = (features(positions)[:, :N_SCALE_FREE] for positions in (tracks, moved))
    np.testing.assert_allclose(after, before, rtol=1e-4, atol=1e-4)


def odd_tracks():
    time, still = np.arange(41.0), np.zeros((41, 2))
    every_other = np.where(time[:, None] % 2, np.nan, np.c_[np.sin(time), time])
    leap_unseen = np.where(time[:, None] == 20, np.nan, (time[:, None] > 20) + still)
    one_leap, zigzag = (time[:, None] > 20) + still, np.c_[time % 2, 0 * time]
    return np.array([still, np.c_[time, time], one_leap, zigzag, every_other, leap_unseen])


@pytest.mark.parametrize("blur", [0.0, 0.3, 1.0, None])
def test_degenerate_tracks_have_finite_features(blur):
    assert np.isfinite(features(odd_tracks(), blur)).all()


@pytest.mark.parametrize("blur", [0.0, 0.5, 1.0])
@pytest.mark.parametrize(("label", "row"), [(0, 0), (1, 1 + 9), (3, 1 + len(PULLS) + 4)])
def test_expected_power_matches_simulation(blur, label, row):
    rng, hurst = np.random.default_rng(2), (HURSTS[4],) * 2
    ranges = ProcessRanges(pull=(PULLS[9],) * 2, hurst_low=hurst, hurst_high=hurst)
    paths = unit_paths(rng, np.full(200, label), 150, 16, ranges)
    seen = Paths.of(observe(rng, paths, blur, np.full(200, NOISES[8])))
    spectrum, high = step_spectrum(seen), slice(-25, None)
    power = (spectrum.power * seen.scale[:, None] ** 2).mean(axis=0)[high] / spectrum.terms[0, high]
    np.testing.assert_allclose(power, expected_power(blur)[row, 8, high], rtol=0.2)


def test_the_sine_transform_gives_the_exact_likelihood_of_noisy_brownian_motion():
    paths = Paths.of(camera_benchmark(np.random.default_rng(3), np.zeros(1, int), 20).positions_um)
    spectrum, steps = step_spectrum(paths), paths.steps[0]
    used = spectrum.terms[0] > 0
    variance = 0.3 + 0.1 * spectrum.jitter[0, used] / spectrum.terms[0, used]
    ours = -np.sum(
        spectrum.terms[0, used] * np.log(2 * np.pi * variance) + spectrum.power[0, used] / variance
    )
    exact = multivariate_normal(cov=toeplitz(np.r_[0.5, -0.1, np.zeros(17)]))
    assert ours == pytest.approx(exact.logpdf(steps.real) + exact.logpdf(steps.imag), abs=1e-5)


def test_the_docs_give_every_feature_its_meaning():
    docs = (ROOT / "docs" / "classes.md").read_text("utf-8")
    assert [name for name in FEATURES if f"| `{name}` | {MEANINGS[name]} |" not in docs] == []
