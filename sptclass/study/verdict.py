"""The tests in plain words."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import isnan

from sptclass.data import CLASSES, IMMOBILE
from sptclass.study.comparison import LEVEL, Finding
from sptclass.study.measures import ALPHA, LOG_D, TIME_SHARES

_SHARE_MEASURES = {*CLASSES, *(measure.name for measure in TIME_SHARES.values())}


def by_pair(findings: Sequence[Finding]) -> list[list[Finding]]:
    """The findings of each pair of conditions. The first of each is the composition."""
    pairs = groupby(findings, lambda finding: (finding.condition_a, finding.condition_b))
    return [list(found) for _, found in pairs]


def pair_verdict(findings: Sequence[Finding]) -> Iterator[str]:
    """What one pair's tests say, a sentence or two at a time."""
    composition, *others = findings
    yield _of_composition(composition, others)
    for finding in others:
        if finding.is_significant:
            yield _of_change(finding)
        elif finding.p < LEVEL and finding.measure in (LOG_D.name, ALPHA.name, IMMOBILE):
            yield _of_hint(finding)


def p_text(p: float) -> str:
    """A p value to print, with its sign: `= 0.03` or `< 0.0001`."""
    return "< 0.0001" if p < 1e-4 else f"= {p:.2g}"


def amount(finding: Finding, difference: float) -> str:
    """A difference in its measure's own terms: points of a share, a factor of D, else a number."""
    if isnan(difference):
        return ""
    if finding.measure == LOG_D.name:
        return f"×{10 ** min(difference, 99):.3g}"
    if finding.measure in _SHARE_MEASURES:
        return f"{100 * difference:+.1f}".replace("-", "−")
    return f"{difference:+.2g}".replace("-", "−")


def unit(finding: Finding) -> str:
    """What follows an `amount`."""
    if finding.measure in _SHARE_MEASURES:
        return " points"
    return " per s" if finding.measure.endswith("_per_s") else ""


def _of_composition(whole: Finding, others: Sequence[Finding]) -> str:
    a, b = whole.condition_a, whole.condition_b
    if isnan(whole.p):
        return f"{b} against {a} was not tested: {whole.note}."
    evidence = f"p {p_text(whole.p_adjusted)}; {_units(whole)}"
    if whole.is_significant:
        return f"The mix of motion classes differs between {a} and {b} ({evidence})."
    classes = [finding for finding in others if finding.measure in CLASSES]
    ends = [abs(end) for row in classes for end in (row.ci_low, row.ci_high) if not isnan(end)]
    return (
        f"No difference in the mix of motion classes was found between {a} and {b} ({evidence}). "
        f"A class may still differ by up to {min(100 * max(ends), 100):.0f} points."
    )


def _units(finding: Finding) -> str:
    cells = f"{finding.n_cells_a} and {finding.n_cells_b} cells"
    n_a, n_b = finding.n_replicates_a, finding.n_replicates_b
    if min(n_a, n_b) < 2:
        return f"{cells} of one replicate" if n_a else cells
    return (
        f"{cells} in {n_a} replicates each"
        if n_a == n_b
        else f"{cells} in {n_a} and {n_b} replicates"
    )


def _of_hint(finding: Finding) -> str:
    direction = "higher" if finding.difference > 0 else "lower"
    return (
        f"Not established: the {finding.label} may be {direction} in {finding.condition_b} than in "
        f"{finding.condition_a} ({amount(finding, finding.difference)}{unit(finding)}; "
        f"p {p_text(finding.p)}, but adjusted p {p_text(finding.p_adjusted)})."
    )


def _of_change(finding: Finding) -> str:
    direction = "higher" if finding.difference > 0 else "lower"
    low, high = amount(finding, finding.ci_low), amount(finding, finding.ci_high)
    return (
        f"The {finding.label} is {direction} in {finding.condition_b} than in "
        f"{finding.condition_a}: {amount(finding, finding.difference)}{unit(finding)} "
        f"(95% interval {low} to {high}; adjusted p {p_text(finding.p_adjusted)})."
    )
