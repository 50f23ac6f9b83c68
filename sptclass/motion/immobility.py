"""The paper's immobility threshold."""

import numpy as np

from sptclass.data import Floats, Ints
from sptclass.motion.paths import as_points

# A step of exactly one threshold, common on whole pixels, is a move in any unit and direction.
_ROUNDING = 1 - 1e-9


def hold_still(positions: Floats, threshold: float | Floats) -> tuple[Floats, Ints]:
    """Give each point nearer than `threshold` to the last corrected point that point's position.

    Returns the corrected positions, and how many points of each segment were held.
    """
    n_held = np.zeros(len(positions), int)
    if not np.any(threshold):
        return positions, n_held
    points = as_points(positions).T.copy()
    anchor, reach = points[0].copy(), threshold * _ROUNDING
    for point in points[1:]:
        distance = np.abs(point - anchor)  # NaN in a gap, which is then neither near nor far
        near = distance < reach
        np.copyto(point, anchor, where=near)
        np.copyto(anchor, point, where=distance >= reach)
        n_held += near
    return points.T.copy().view(float).reshape(positions.shape), n_held
