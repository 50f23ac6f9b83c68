import numpy as np
import pytest

from sptclass.motion.estimates import BM, CTRW, DIR, FBM, OU, STUCK, estimate
from sptclass.motion.fits import Fits
from sptclass.motion.paths import Paths
from sptclass.simulate.camera import observe
from sptclass.simulate.flaws import miss_frames
from sptclass.simulate.processes import ProcessRanges, unit_paths

N, NOISE_UM = 700, 0.025


def medians(label, step_um=0.15, blur=1.0, gap_share=0.0, **ranges):
    rng, labels = np.random.default_rng(5), np.full(N, label)
    paths = step_um * unit_paths(rng, labels, 100, 8, ProcessRanges(**ranges))
    positions = miss_frames(
        rng, observe(rng, paths, blur, np.full(N, NOISE_UM)), np.full(N, gap_share)
    )
    figures = estimate(Fits(Paths.of(positions), blur), labels)
    return {name: np.median(values) for name, values in figures.items()}


@pytest.mark.parametrize("d_um2_s", [0.02, 0.15, 1])
@pytest.mark.parametrize(("blur", "gap_share"), [(1, 0), (0, 0), (1, 0.1)])
def test_d_of_brownian_motion_is_within_5_percent(d_um2_s, blur, gap_share):
    found = medians(BM, np.sqrt(2 * d_um2_s / 30), blur, gap_share)
    assert found["d"] * 30 == pytest.approx(d_um2_s, rel=0.05)


@pytest.mark.parametrize("blur", [0.5, 1])
def test_noise_and_blur_do_not_bias_alpha_or_the_error(blur):
    found = medians(BM, 0.06, blur)
    assert found["alpha"] == pytest.approx(1, abs=0.06)
    assert found["noise"] == pytest.approx(NOISE_UM, rel=0.06)
    assert np.isnan([found[name] for name in ("hurst", "radius", "speed", "pause")]).all()


@pytest.mark.parametrize("hurst", [0.25, 0.8])
def test_hurst_exponent(hurst):
    found = medians(FBM, hurst_low=(hurst, hurst), hurst_high=(hurst, hurst))
    assert found["hurst"] == pytest.approx(hurst, abs=0.04)


def test_confinement_radius_and_short_time_d():
    found = medians(OU, pull=(0.4, 0.4))
    assert found["radius"] == pytest.approx(0.15 / np.sqrt(0.4), rel=0.06)
    assert found["d"] == pytest.approx(0.15**2 / 2, rel=0.12)


def test_speed_and_the_d_beneath_it():
    found = medians(DIR, drift=(0.8, 0.8))
    assert found["speed"] == pytest.approx(0.8 * 0.15, rel=0.03)
    assert found["d"] == pytest.approx(0.15**2 / 2, rel=0.06)


@pytest.mark.parametrize("pause", [3, 10])
def test_mean_pause_and_jump(pause):
    found = medians(CTRW, release=(0, 0), longest_pause=pause)
    assert found["pause"] == pytest.approx(pause, rel=0.2)
    assert found["step"] == pytest.approx(0.15, rel=0.15)
    assert found["noise"] == pytest.approx(NOISE_UM, rel=0.15)


def test_a_stuck_spot_shows_its_error_and_no_motion():
    found = medians(STUCK)
    assert found["noise"] == pytest.approx(NOISE_UM, rel=0.03)
    assert found["d"] * 30 < 1e-4
