"""The two classic methods of the paper's Table 5, written from their published descriptions."""

import numpy as np
from numpy.random import Generator

from sptclass.data import MOTION_CLASSES, Floats, Ints
from sptclass.motion.descriptors import descriptors
from sptclass.motion.paths import Paths, as_points, squared
from sptclass.simulate.processes import TABLE_1, brownian
from sptclass.validation.published import USUAL_LENGTH
from sptclass.validation.samples import clean_sets, streams
from sptclass.validation.scores import Key, Readings, Trial
from sptclass.validation.settings import ValidationSettings

STILL, SLOWER, FREE, FASTER = range(4)  # the verdicts: how a track spreads

# DC-MSS (Vega et al., Biophysical Journal, 2018), as its software has them for 100 points.
MSS_THRESHOLDS = (0.0364, 0.2652, 0.6367)  # immobile | confined | free | directed
MSS_ORDERS, MSS_LONGEST_LAG = np.arange(7), 30
_NULL_TRACKS = 5000

# The verdicts that count as right. FBM may be slower or faster, by its Hurst exponent.
_DISTANCE_RIGHT = {
    "BM": [FREE],
    "OU": [SLOWER],
    "DIR": [FASTER],
    "FBM": [SLOWER, FASTER],
    "CTRW": [SLOWER],
}
_MSS_RIGHT = {"BM": [FREE], "OU": [SLOWER], "DIR": [FASTER]}


def max_distance(positions: Floats) -> Floats:
    """The paper's T_N: the farthest reach over the root of half the summed squared steps."""
    return np.sqrt(2) * descriptors(Paths.of(positions))["max_distance"]


def brownian_quantiles(rng: Generator, length: int) -> Floats:
    """Of T_N, at 2.5% and 97.5%."""
    statistics = max_distance(brownian(rng, _NULL_TRACKS, length, 1, TABLE_1))
    return np.quantile(statistics, [0.025, 0.975])


def distance_verdicts(positions: Floats, quantiles: Floats) -> Ints:
    return SLOWER + np.digitize(max_distance(positions), quantiles)


def mss_slope(positions: Floats) -> Floats:
    """How the moments' powers of time grow with their order: 1/2 if free, 1 if ballistic."""
    points = as_points(positions)
    lags = np.arange(1, min(MSS_LONGEST_LAG, points.shape[1] // 4) + 1)
    distances = (np.sqrt(squared(points[:, lag:] - points[:, :-lag])) for lag in lags)
    moments = np.array([[(d**order).mean(axis=1) for order in MSS_ORDERS] for d in distances])
    powers = np.polyfit(np.log(lags), np.log(moments).reshape(len(lags), -1), 1)[0]
    return np.polyfit(MSS_ORDERS, powers.reshape(len(MSS_ORDERS), -1), 1)[0]


def mss_verdicts(positions: Floats) -> Ints:
    """For tracks of the usual length."""
    return np.digitize(mss_slope(positions), MSS_THRESHOLDS)


def baselines(settings: ValidationSettings) -> Readings:
    """Table 5, on the tracks of Table 2."""
    rngs = streams(settings, "null")
    for rng, tracks in zip(rngs, clean_sets(settings, USUAL_LENGTH), strict=True):
        by_distance = distance_verdicts(tracks.positions_um, brownian_quantiles(rng, USUAL_LENGTH))
        by_slope = mss_verdicts(tracks.positions_um)
        for method, verdicts, right in (
            ("max_distance", by_distance, _DISTANCE_RIGHT),
            ("mss_slope", by_slope, _MSS_RIGHT),
            ("mss_slope_lenient", np.maximum(by_slope, SLOWER), _MSS_RIGHT),
        ):
            for name, accepted in right.items():
                given = verdicts[tracks.labels == MOTION_CLASSES.index(name)]
                trial = Trial("clean", method, USUAL_LENGTH)
                yield Key(trial, "recall", name), np.isin(given, accepted)
