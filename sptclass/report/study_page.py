"""A study's `index.html`."""

from collections import Counter
from collections.abc import Sequence
from math import isnan

from sptclass.report.methods import methods_paragraph
from sptclass.report.pages import UNKNOWN, render
from sptclass.study.comparison import COMPOSITION, Finding
from sptclass.study.summary import Study
from sptclass.study.verdict import amount, by_pair, p_text, pair_verdict, unit


def study_page(study: Study, figure_svg: str, downloads: Sequence[str]) -> str:
    pairs = by_pair(study.findings)
    values = {
        "study": study,
        "verdicts": [list(pair_verdict(pair)) for pair in pairs],
        "tests": [(pair[0], [_test_row(finding) for finding in pair]) for pair in pairs],
        "figure": figure_svg[figure_svg.find("<svg") :],
        "downloads": downloads,
        "has_conditions": any(member.condition for member in study.members),
        "has_replicates": any(member.replicate for member in study.members),
        "cell_warnings": study.warnings,
        "common_warnings": _common_warnings(study),
        "methods": methods_paragraph(study),
    }
    return render("study.html", values)


def _test_row(finding: Finding) -> dict[str, object]:
    low, high = amount(finding, finding.ci_low), amount(finding, finding.ci_high)
    difference = amount(finding, finding.difference) + unit(finding)
    if finding.measure == COMPOSITION:
        difference = f"{finding.difference:.0%} of segments"
    return {
        "label": finding.label,
        "difference": UNKNOWN if isnan(finding.difference) else difference,
        "interval": low and f"{low} to {high}",
        "p": _p(finding.p),
        "p_adjusted": _p(finding.p_adjusted),
        "is_significant": finding.is_significant,
    }


def _p(p: float) -> str:
    return UNKNOWN if isnan(p) else p_text(p).removeprefix("= ")


def _common_warnings(study: Study) -> list[str]:
    """Those that every cell has, which are said once at the top."""
    counts = Counter(text for texts in study.warnings.values() for text in dict.fromkeys(texts))
    return [text for text, count in counts.items() if count == len(study.results)]
