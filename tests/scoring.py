"""How well a table of spots matches the true tracks of a simulated movie."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

MATCH_PX = 2.0
SEGMENT_POINTS, FEWEST_POINTS, PURITY = 100, 90, 0.95


@dataclass(frozen=True)
class Score:
    link_errors: float  # 1 - Jaccard
    rmse_px: float
    pure_segments: int
    segments: int


def matched_rows(spots, truth):
    """For each row of `spots`, the row of `truth` that it is, or -1. One-to-one in each frame."""
    rows = np.full(len(spots), -1)
    found_xy, true_xy = spots[["x_px", "y_px"]].to_numpy(), truth[["x_px", "y_px"]].to_numpy()
    true_rows = truth.groupby("frame").indices
    for frame, found in spots.groupby("frame").indices.items():
        if frame in true_rows:
            squared = cdist(found_xy[found], true_xy[true_rows[frame]], "sqeuclidean")
            i, j = linear_sum_assignment(np.minimum(squared, MATCH_PX**2))
            near = squared[i, j] < MATCH_PX**2
            rows[found[i[near]]] = true_rows[frame][j[near]]
    return rows


def links(table):
    """Pairs of row numbers that follow each other in a track."""
    linked = table.reset_index(drop=True).dropna(subset="track_id")
    linked = linked.sort_values(["track_id", "frame"])
    same = np.diff(linked["track_id"].to_numpy(int)) == 0
    return np.c_[linked.index[:-1], linked.index[1:]][same]


def score(spots, truth):
    rows = matched_rows(spots, truth)
    found, true = rows[links(spots)], set(map(tuple, links(truth).tolist()))
    n_right = sum(tuple(link) in true for link in found.tolist())
    errors = spots[["x_px", "y_px"]].to_numpy() - truth[["x_px", "y_px"]].to_numpy()[rows]
    particle = np.where(rows >= 0, truth["track_id"].to_numpy()[rows], -1)
    purities = [purity(particle[segment]) for segment in segments(spots)]
    return Score(
        link_errors=1 - n_right / (len(found) + len(true) - n_right),
        rmse_px=float(np.sqrt((errors[rows >= 0] ** 2).sum(axis=1).mean())),
        pure_segments=int(np.sum(np.array(purities) >= PURITY)),
        segments=len(purities),
    )


def segments(spots):
    frames = spots["frame"].to_numpy()
    for rows in spots.groupby("track_id").indices.values():
        rows = rows[np.argsort(frames[rows])]
        for start in range(0, len(rows) - FEWEST_POINTS + 1, SEGMENT_POINTS):
            yield rows[start : start + SEGMENT_POINTS]


def purity(particles):
    return np.bincount(particles[particles >= 0], minlength=1).max() / len(particles)
