"""The paper's features for one track at a time, straight from its equations."""

import warnings

import numpy as np
from scipy.optimize import curve_fit


def hold_still(track, threshold):
    held = track.copy()
    for i in range(1, len(held)):
        if np.linalg.norm(held[i] - held[i - 1]) < threshold:
            held[i] = held[i - 1]
    return held


def angles(track):
    steps, found = np.diff(track, axis=0), []
    last = steps[0]
    for step in steps[1:]:
        turns = step.any() and last.any()
        found.append(np.arctan2(last[0] * step[1] - last[1] * step[0], last @ step) if turns else 0)
        last = step if step.any() else last
    return np.array(found)


def features(track):
    n, theta = len(track), angles(track)
    density, edges = np.histogram(theta, 9, (-np.pi, np.pi), density=True)
    curvature = np.polyfit((edges[1:] + edges[:-1]) / 2, density, 2)[0]
    direction = np.mean(abs(theta) < np.pi / 2) - np.mean(abs(theta) >= np.pi / 2)
    radius, k = np.linalg.norm(np.diff(track, axis=0), axis=1).sum() / n, np.arange(1, n + 1)
    ripley = (np.linalg.norm(track - track[0], axis=1) <= k[:, None] * radius + 1e-12).mean(axis=1)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a spot that never moves has no best rate
        (rate,), _ = curve_fit(lambda k, b: 1 - np.exp(-b * k), k, ripley, [0.1])
    return curvature, direction, rate, np.mean(np.diff(ripley) != 0)
