"""Means and differences over cells, with errors that respect cells and replicates.

A mean is a weighted mean of cells, or of dishes where there are replicates. Several shares are
tested at once by their summed squares, with Box's approximation. `docs/studies.md` has the rates
of false findings.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sptclass.data import Floats
from sptclass.study.scatter import Units, effective_rank

# With this many tracks, counting adds about as much to a cell's variance as biology does.
HALF_WEIGHT_TRACKS = 20
FEWEST_CELLS = 3  # of a condition, for a test
NO_VARIANCE = 1e-20  # what rounding leaves of equal values

Labels = NDArray[np.str_]


def cell_weight(n_tracks: Floats) -> Floats:
    """Near 0 for a cell with few tracks, and never over 1, so that no rich cell rules the mean."""
    return n_tracks / (n_tracks + HALF_WEIGHT_TRACKS)


@dataclass(frozen=True)
class Sample:
    """One condition's cells: a row of values each, its independent tracks, and its replicate."""

    values: Floats
    n_tracks: Floats
    replicates: Labels
    is_share: bool

    @classmethod
    def of(
        cls, values: Floats, n_tracks: Floats, replicates: Sequence[str], is_share: bool = False
    ) -> "Sample":
        """The cells that have values."""
        whole = cls(values, n_tracks, np.array(replicates, str), is_share)
        return whole.where(np.isfinite(values).all(axis=1) & (n_tracks > 0))

    def where(self, kept: NDArray[np.bool_]) -> "Sample":
        return Sample(self.values[kept], self.n_tracks[kept], self.replicates[kept], self.is_share)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def weights(self) -> Floats:
        return cell_weight(self.n_tracks)

    @property
    def least_variances(self) -> Floats:
        """What counting alone leaves in a share, however well its cells happen to agree."""
        n = self.n_tracks.sum()
        shares = (np.clip(self.n_tracks @ self.values, 0, n) + 1) / (n + 2)
        return self.is_share * shares * (1 - shares) / n

    @property
    def n_replicates(self) -> int:
        return len(set(self.replicates))


@dataclass(frozen=True)
class Contrast:
    """Estimates, with their variances and degrees of freedom; NaN if there is no test."""

    estimate: Floats
    variances: Floats
    df: Floats
    joint_df: tuple[float, float] = (np.nan, np.nan)

    @classmethod
    def untested(cls, estimate: Floats) -> "Contrast":
        return cls(estimate, estimate * np.nan, estimate * np.nan)

    def with_extra(self, variances: Floats) -> "Contrast":
        """The same with a further, independent uncertainty."""
        return replace(self, variances=self.variances + variances)

    @property
    def errors(self) -> Floats:
        """Standard errors. Cells that do not differ at all give no measure of chance."""
        return np.sqrt(np.where(self.variances > NO_VARIANCE, self.variances, np.nan))

    @property
    def margins(self) -> Floats:
        """Half the width of the 95% intervals."""
        if np.isnan(self.df).all():
            return self.df
        from scipy.special import stdtrit

        return stdtrit(self.df, 0.975) * self.errors

    @property
    def p_values(self) -> Floats:
        from scipy.special import stdtr

        return 2 * stdtr(self.df, -np.abs(self.estimate) / self.errors)

    @property
    def joint_p(self) -> float:
        """Of all estimates being 0 at once."""
        from scipy.special import fdtrc

        variance = np.nansum(self.errors**2) or np.nan
        return float(fdtrc(*self.joint_df, self.estimate @ self.estimate / variance))


def centre(sample: Sample) -> Floats:
    """One condition's mean, without its error."""
    if not len(sample):
        return np.full(sample.values.shape[1], np.nan)
    if sample.n_replicates > 1:
        return _cells([sample], [1]).pooled(sample.replicates)[0].estimate
    return np.average(sample.values, 0, sample.weights)


def mean(sample: Sample) -> Contrast:
    """One condition's mean."""
    if len(sample) < FEWEST_CELLS:
        return Contrast.untested(centre(sample))
    return _contrast([sample], [1])


def difference(a: Sample, b: Sample) -> Contrast:
    """The mean of `b` less that of `a`."""
    if obstacle(a, b):
        return Contrast.untested(centre(b) - centre(a))
    return _contrast(comparable(a, b), [-1, 1])


def comparable(a: Sample, b: Sample) -> tuple[Sample, Sample]:
    """The cells to compare. A condition with one replicate is compared within that replicate."""
    if min(a.n_replicates, b.n_replicates) > 1:
        return a, b
    return a.where(np.isin(a.replicates, b.replicates)), b.where(
        np.isin(b.replicates, a.replicates)
    )


def obstacle(a: Sample, b: Sample) -> str:
    """Why there can be no test, if so."""
    if min(len(a), len(b)) < FEWEST_CELLS:
        return (
            f"there are too few cells with moving segments ({len(a)} and "
            f"{len(b)}); a test needs at least {FEWEST_CELLS} in each condition"
        )
    if min(len(sample) for sample in comparable(a, b)) < FEWEST_CELLS:
        return (
            "a condition has a single replicate, which has too few cells of the other condition, "
            "so the treatment cannot be told from a difference between replicates"
        )
    return ""


def holm(p_values: Floats) -> Floats:
    """Holm's adjustment: the chance of any false finding among these is at most the level."""
    order = np.argsort(p_values)  # NaN last
    n_left = np.isfinite(p_values).sum() - np.arange(len(order))
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * n_left), 1)
    return adjusted


def _cells(samples: Sequence[Sample], signs: Sequence[int]) -> Units:
    return Units.of(
        values=np.concatenate([sample.values for sample in samples]),
        weights=np.concatenate([sample.weights for sample in samples]),
        sides=np.repeat(np.arange(len(samples)), [len(sample) for sample in samples]),
        signs=np.array(signs),
    )


def _contrast(samples: Sequence[Sample], signs: Sequence[int]) -> Contrast:
    cells = _cells(samples, signs)
    if min(sample.n_replicates for sample in samples) > 1:
        found = _over_replicates(cells, np.concatenate([sample.replicates for sample in samples]))
    else:
        found = _over_units(cells)
    least = sum(sample.least_variances for sample in samples)
    return replace(found, variances=np.maximum(found.variances, least))


def _over_units(units: Units) -> Contrast:
    covariance, df = units.scatter()
    rank = effective_rank(covariance)
    dfs = np.full(len(covariance), df)
    return Contrast(units.estimate, np.diag(covariance), dfs, (rank, rank * df))


def _over_replicates(cells: Units, replicates: Labels) -> Contrast:
    """Judge by how replicates disagree, which is never taken to be less than their cells imply.

    Three replicates say little about the variance of one share. So each share also draws on the
    others: how much more replicates differ than cells do is measured on all of them together.
    """
    dishes, cells = cells.pooled(replicates)
    between, df_between = dishes.scatter()
    within, df_within = cells.scatter()
    if np.trace(within) < NO_VARIANCE:  # one cell a dish
        return _over_units(dishes)
    # Replicates that differ in just two classes are worth one variance, however cells scatter.
    rank = min(effective_rank(within), effective_rank(between))
    inflation = max(np.trace(between) / np.trace(within), 1)
    joint_df = rank * df_between
    if dishes.are_paired and len(within) > 1:
        # Days cancel. As far as cells explain what is left, theirs are the degrees of freedom.
        joint_df = rank / (1 / inflation / df_within + (1 - 1 / inflation) / df_between)
    shared = np.maximum(np.diag(within) * inflation, NO_VARIANCE)
    own = np.maximum(np.diag(between) - shared, 0)
    df_shared = min(joint_df, max(df_within, df_between))
    dfs = (shared + own) ** 2 / (shared**2 / df_shared + own**2 / df_between)  # Satterthwaite
    return Contrast(dishes.estimate, shared + own, dfs, (rank, joint_df))
