"""The study's figure: each condition's bars, and every cell as a dot. Its text stays editable."""

import textwrap
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, isnan
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from sptclass.data import CLASSES, MOTION_CLASSES, Floats
from sptclass.io.names import natural_order
from sptclass.report.grid import Grid
from sptclass.report.palette import CLASS_COLOURS, REPLICATE_COLOURS
from sptclass.report.panels import Panel, panels
from sptclass.study.comparison import Finding
from sptclass.study.conditions import Condition
from sptclass.study.inference import cell_weight
from sptclass.study.shares import Estimate
from sptclass.study.summary import Study
from sptclass.study.verdict import p_text

WIDTH_IN = 7.2  # two columns of a journal page
LINE_IN = 0.13
TITLE_LETTERS, LEGEND_COLUMNS = 28, 5
_MARKERS = "os^DvP<X>"
INK = "#222222"
STYLE: dict[Any, Any] = {
    "font.size": 7.5,
    "font.family": "sans-serif",
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "axes.titlesize": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "svg.fonttype": "none",
    "svg.hashsalt": "sptclass",  # the same figure gives the same file
    "pdf.fonttype": 42,
    "text.parse_math": False,  # a name may hold dollar signs
    "text.usetex": False,
}


def save_figure(study: Study, svg: Path, pdf: Path) -> None:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # of glyphs that the font lacks
        figure = _draw(study)
        figure.savefig(svg, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        figure.savefig(pdf, metadata={"CreationDate": None})


def _draw(study: Study) -> Figure:
    shown = panels(study)
    bars, dots = _grids(study.labels, len(shown))
    replicates = sorted(
        {one for group in study.groups for one in group.replicates}, key=natural_order
    )
    legend_in = 0.1 + LINE_IN * 1.4 * ceil((len(replicates) + 1) / LEGEND_COLUMNS)
    figure = Figure(figsize=(WIDTH_IN, bars.height_in + dots.height_in + legend_in))
    _draw_bars(bars.place(figure, 0), study, bars.n_columns)
    for axes, panel in zip(dots.place(figure, bars.height_in), shown, strict=True):
        _Dots(axes, panel, study, replicates).draw()
    _draw_legend(figure, replicates)
    for letter, top_in in zip("AB", (0, bars.height_in), strict=True):
        top = 1 - (top_in + 0.03) / figure.get_figheight()
        figure.text(0.003, top, letter, fontsize=11, fontweight="bold", va="top")
    return figure


def _grids(names: Sequence[str], n_panels: int) -> tuple[Grid, Grid]:
    title_lines = max(_wrapped(name, TITLE_LETTERS).count("\n") for name in names) + 2
    bars = Grid(len(names), 3, above_in=0.14 + LINE_IN * title_lines, plot_in=1.4, below_in=0.3)
    labels = [label.splitlines() for label in _tick_labels(names)]
    below_in = 0.15 + LINE_IN * max(map(len, labels))
    if len(names) > 2:  # slanted
        below_in += 0.035 * max(len(line) for lines in labels for line in lines)
    most_columns = 4 if len(names) <= 3 else 2 if len(names) <= 8 else 1
    return bars, Grid(n_panels, most_columns, above_in=0.28, plot_in=1.35, below_in=below_in)


def _draw_bars(all_axes: Sequence[Axes], study: Study, n_columns: int) -> None:
    shares = [share for summary in study.summaries for share in summary.shares.values()]
    ends = [end for share in shares for end in (share.value, share.high) if not isnan(end)]
    for axes, summary, name in zip(all_axes, study.summaries, study.labels, strict=True):
        _draw_condition(axes, summary, name)
        axes.set_ylim(0, 112 * max([0.2, *ends]))
        if n_columns > 2:
            axes.set_xticklabels([*MOTION_CLASSES, "imm."], fontsize=6)
    for axes in all_axes[::n_columns]:
        axes.set_ylabel("Share of segments (%)")


def _draw_condition(axes: Axes, summary: Condition, title: str) -> None:
    places = [*range(len(MOTION_CLASSES)), len(MOTION_CLASSES) + 0.4]  # stuck spots stand apart
    for place, name in zip(places, CLASSES, strict=True):
        share = summary.shares[name]
        if not isnan(share.value):
            axes.bar(place, 100 * share.value, 0.75, color=CLASS_COLOURS[name])
            _draw_interval(axes, place, share, 100, 0.1)
            top = 100 * np.fmax(share.value, share.high)
            label = f"{100 * share.value:.0f}"
            axes.annotate(label, (place, top), (0, 2), textcoords="offset points", ha="center")
    axes.set_xticks(places, CLASSES)
    cells = f"{summary.n_cells} cell{'s' * (summary.n_cells != 1)}"
    axes.set_title(
        f"{_wrapped(title, TITLE_LETTERS)}\n{summary.n_segments:,} segments, {cells}", y=1
    )


def _draw_interval(axes: Axes, place: float, mean: Estimate, scale: float, cap: float) -> None:
    low, high, ends = scale * mean.low, scale * mean.high, [place - cap, place + cap]
    xs, ys = [*ends, place, place, *ends], [low, low, low, high, high, high]
    axes.plot(xs, ys, color=INK, linewidth=0.7, zorder=4)


def _wrapped(name: str, width: int) -> str:
    return textwrap.fill(name, width) or "–"


def _tick_labels(names: Sequence[str]) -> list[str]:
    return [_wrapped(name, 10 if len(names) <= 2 else 16) for name in names]


def _look(index: int) -> dict[str, Any]:
    colour = REPLICATE_COLOURS[index % len(REPLICATE_COLOURS)]
    return {"color": colour, "marker": _MARKERS[index % len(_MARKERS)]}


def _draw_legend(figure: Figure, replicates: Sequence[str]) -> None:
    named = [(index, name) for index, name in enumerate(replicates) if name]
    handles = [Line2D([], [], linestyle="", markersize=4, **_look(index)) for index, _ in named]
    labels = [f"replicate {name}" if name.isdigit() else f" {name}" for _, name in named]
    handles.append(Line2D([], [], color=INK, linewidth=1.4))
    labels.append("mean and 95% interval")
    figure.legend(handles, labels, loc="lower center", ncols=LEGEND_COLUMNS, frameon=False)


@dataclass(frozen=True)
class _Dots:
    """One measure: a dot for each cell, its colour the replicate and its size its weight."""

    axes: Axes
    panel: Panel
    study: Study
    replicates: Sequence[str]

    def draw(self) -> None:
        for place, (cells, mean) in enumerate(zip(self.panel.cells, self.panel.means, strict=True)):
            self._draw_cells(place, cells)
            self.axes.plot(
                [place - 0.3, place + 0.3], [mean.value] * 2, color=INK, linewidth=1.4, zorder=4
            )
            _draw_interval(self.axes, place, mean, 1, 0.08)
        self._draw_frame()

    def _draw_cells(self, place: int, cells: Floats) -> None:
        group = self.study.groups[place]
        weights = cell_weight(np.array([cell.independent_tracks["all"] for cell in group.records]))
        # Neighbours in value go to different sides, by the golden ratio.
        offsets = ((np.argsort(np.argsort(cells)) * 0.618 + 0.5) % 1 - 0.5) * 0.55
        for index, replicate in enumerate(self.replicates):
            of_it = (np.array(group.replicates) == replicate) & np.isfinite(cells)
            if of_it.any():
                xs, sizes = place + offsets[of_it], 4 + 16 * weights[of_it]
                dots = self.axes.scatter(xs, cells[of_it], sizes, **_look(index))
                dots.set(alpha=0.75, linewidth=0, clip_on=False, zorder=3)

    def _draw_frame(self) -> None:
        axes, names = self.axes, _tick_labels(self.study.labels)
        slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(range(len(names)), names, **(slant if len(names) > 2 else {}))
        axes.set_xlim(-0.6, len(names) - 0.4)
        axes.set_ylabel(self.panel.label)
        if self.panel.is_logarithmic:
            axes.set_yscale("log")
            low, high = axes.get_ylim()
            axes.set_ylim(low / 1.5, high * 1.5)
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 100 else (1,)))
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter(NullFormatter())
        elif self.panel.is_share:
            axes.set_ylim(0, min(max(1.05 * axes.get_ylim()[1], 10), 100))
        axes.set_title(_tests_line(self.panel.measure, self.study.findings), fontsize=7, y=1)


def _tests_line(measure: str, findings: Sequence[Finding]) -> str:
    """With more than two conditions the tests are too many to print here."""
    p_values = [finding.p_adjusted for finding in findings if finding.measure == measure]
    return f"p {p_text(p_values[0])}" if len(p_values) == 1 and not isnan(p_values[0]) else ""
