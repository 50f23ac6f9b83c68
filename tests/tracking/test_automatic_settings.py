import numpy as np
import pytest

from sptclass.errors import InputError
from tests.movies import small, tracked
from tests.scoring import score

EMCCD = {"em_gain": 50, "read_noise": 20}


@pytest.mark.parametrize(
    "camera",
    [{}, {"background": (2, 500)}, {"background": (1, 3), **EMCCD}, {"hot_pixels": 15}],
    ids=["plain", "bright cell", "EMCCD", "hot pixels"],
)
def test_an_empty_field_gives_almost_no_spots_and_no_track(camera):
    frames, _ = small(spots=0, frames=100, **camera)
    spots = tracked(frames).table()
    assert len(spots) < 0.2 * len(frames)
    assert spots["track_id"].isna().all()


@pytest.mark.parametrize("level", [0, 1000])
def test_a_flat_movie_has_no_spots(level):
    assert tracked(np.full((5, 40, 40), level, np.uint16)).spots.empty


@pytest.mark.parametrize("scale", [2.0**-20, 64.0])
def test_the_brightness_scale_does_not_matter(scale):
    frames, _ = small()
    plain, scaled = tracked(frames).table(), tracked(frames.astype(np.float32) * scale).table()
    assert scaled["track_id"].equals(plain["track_id"])
    assert scaled["x_px"].to_numpy() == pytest.approx(plain["x_px"].to_numpy(), abs=1e-3)


@pytest.mark.parametrize(
    "hardship",
    [
        {"background": (2, 200), "photons": 900},
        {"bleaching": 0.6, "photons": 700},
        EMCCD,
        {"hot_pixels": 15},
        {"photons": 1e6, "brightness_spread": 0.5},
        {"psf_sigma_px": 2.2, "photons": 1500},
        {"psf_sigma_px": 0.65},
        {"photons": 900, "brightness_spread": 0.5},
    ],
    ids=["bright cell", "bleaching", "EMCCD", "hot", "saturated", "wide", "sharp", "uneven"],
)
def test_tracks_well_with_no_tuning(hardship):
    frames, truth = small(width=192, height=160, spots=14, **hardship)
    result = score(tracked(frames).table(), truth)
    assert result.link_errors < 0.06
    assert result.rmse_px < 0.3


def test_the_link_distance_follows_the_steps():
    slow, fast = (
        tracked(small(width=256, height=256, spots=30, classes=("BM",), diffusion=(d, d))[0])
        for d in (0.02, 0.4)
    )
    assert slow.chosen["link_distance_px"].value == 3
    # With blur, a step at this D has a σ of 1.35 pixels, and 99.9% are within 5.
    assert 5 < fast.chosen["link_distance_px"].value < 8
    assert fast.chosen["link_distance_px"].source == "the movie's step lengths"


def test_wide_spots_widen_the_detector_unless_a_value_was_given():
    frames, _ = small(psf_sigma_px=2.2, photons=3000)
    automatic = tracked(frames).chosen
    assert automatic["psf_sigma_px"].value == pytest.approx(2.25, rel=0.06)
    assert automatic["spot_size_px"].value > 5
    assert tracked(frames, threshold=20).chosen["spot_size_px"].value == 3
    assert tracked(frames, spot_size_px=3).chosen["spot_size_px"].value == 3


def test_faint_spots_widen_the_detector_a_little_where_refinement_follows():
    frames, _ = small(photons=220)
    sizes = [tracked(frames, refine=r).chosen["spot_size_px"].value for r in (True, False)]
    assert sizes == [4, 3]


def test_warns_of_saturation_and_of_hot_pixels_that_are_left_in():
    assert not tracked(small()[0]).warnings
    assert "saturates at 65535" in tracked(small(photons=1e6)[0]).warnings[0]
    assert "5 hot pixels" in tracked(small(hot_pixels=5)[0], refine=False).warnings[0]


def test_frames_too_small_for_a_spot_are_refused():
    with pytest.raises(InputError, match="too small"):
        tracked(np.zeros((5, 5, 100), np.uint16))
