"""Many segments as one array, in the form that every measurement starts from.

Callers give `positions` as (segments, frames, 2), one column a frame from each segment's first
point. NaN marks a missed frame, and pads the end of a shorter segment.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sptclass.data import Bools, Floats, Ints

Points = NDArray[np.complexfloating[Any, Any]]  # x + iy


def as_points(positions: Floats) -> Points:
    return np.ascontiguousarray(positions, dtype=float).view(complex)[..., 0]


def squared(points: Points) -> Floats:
    return points.real**2 + points.imag**2


def dot(first: Points, second: Points) -> Floats:
    """Each row's sum of scalar products."""
    return np.vecdot(first, second).real


def count(mask: Bools) -> Ints:
    """Each row's true values, but at least 1, to divide by."""
    return np.maximum(mask.sum(axis=1), 1)


def last_true(mask: Bools) -> Ints:
    """For each column, the nearest one at or before it where `mask` holds, else 0."""
    return np.maximum.accumulate(mask * np.arange(mask.shape[1]), axis=1)


def pick(values: NDArray[Any], columns: Ints) -> NDArray[Any]:
    """`values[row, columns[row]]`, where `columns` has one entry a row, or a row of them."""
    starts = np.arange(len(values)) * values.shape[1]
    return values.ravel()[columns + (starts if columns.ndim == 1 else starts[:, None])]


@dataclass(frozen=True)
class Paths:
    """Segments moved to start at 0, and scaled so that the mean squared one-frame step is 1."""

    points: Points  # 0 where not `seen`
    seen: Bools
    steps: Points  # 0 where not `stepped`
    stepped: Bools  # a step across a gap is no step
    scale: Floats  # the root mean squared step before scaling; 0 if the spot never moved

    @classmethod
    def of(cls, positions: Floats) -> Self:
        points = as_points(positions)
        seen = ~np.isnan(points)
        points = np.where(seen, points - points[:, :1], 0)
        stepped = seen[:, 1:] & seen[:, :-1]
        steps = np.diff(points) * stepped
        scale = np.sqrt(dot(steps, steps) / count(stepped))
        # A spot may have moved only while it was not seen.
        scale = np.where(scale > 0, scale, np.sqrt(dot(points, points)) / count(seen))
        shrink = 1 / np.where(scale > 0, scale, 1)[:, None]
        return cls(points * shrink, seen, steps * shrink, stepped, scale)

    @cached_property
    def n_points(self) -> Ints:
        return count(self.seen)

    @cached_property
    def n_steps(self) -> Ints:
        return count(self.stepped)

    @cached_property
    def span(self) -> Ints:
        """Frames from the first point to the last, both included."""
        return self.seen.shape[1] - self.seen[:, ::-1].argmax(axis=1)

    @cached_property
    def velocity(self) -> Points:
        """The net displacement per frame."""
        return pick(self.points, self.span - 1) / (self.span - 1)

    @cached_property
    def squared_steps(self) -> Floats:
        return squared(self.steps)

    @cached_property
    def sorted_squared_steps(self) -> Floats:
        """Ascending; the first `n_steps` of each row are real."""
        return np.sort(np.where(self.stepped, self.squared_steps, 1e6))

    @cached_property
    def n_still(self) -> Ints:
        """Steps of no length at all."""
        return (self.sorted_squared_steps < 1e-12).sum(axis=1)

    @cached_property
    def grain(self) -> Floats:
        """The spacing of the grid that the points were rounded to, or 0 if none shows."""
        places = np.minimum(self.n_still[:, None] + [0, 2], self.n_steps[:, None] - 1)
        shortest, third = pick(self.sorted_squared_steps, places).T
        return np.sqrt(shortest) * ((third < 1.04 * shortest) & (self.n_still > 0))

    def step_quantile(self, share: float) -> Floats:
        """The squared step that this share of the steps stay below."""
        steps = pick(self.sorted_squared_steps, (share * self.n_steps).astype(int))
        return steps * self.stepped.any(axis=1)

    def displacements(self, lag: int) -> tuple[Points, Bools]:
        """Moves over `lag` frames, 0 where either end is missing, and where neither is."""
        both = self.seen[:, lag:] & self.seen[:, :-lag]
        return (self.points[:, lag:] - self.points[:, :-lag]) * both, both
