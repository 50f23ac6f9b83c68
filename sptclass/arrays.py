"""Operations on arrays that several stages need and NumPy lacks."""

import numpy as np

from sptclass.data import Floats, Ints


def enumerate_runs(lengths: Ints) -> tuple[Ints, Ints]:
    """For runs of these lengths laid end to end: each item's run, and its place in that run."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, np.arange(len(run)) - (np.cumsum(lengths) - lengths)[run]


def best_of_each(group: Ints, score: Floats | Ints) -> Ints:
    """The index of the highest score in each of the sorted groups. Of ties, the first."""
    return np.lexsort((-score, group))[np.unique(group, return_index=True)[1]]


def finite_median(values: Floats) -> float:
    """Of the values that are known; NaN if none is."""
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else np.nan
