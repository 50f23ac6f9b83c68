"""The paper's Figures 2 to 5: what its four features see."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sptclass.data import CLASSES, MOTION_CLASSES, Ints
from sptclass.motion.paper_features import (
    ANGLE_BINS,
    PAPER_MEANINGS,
    angle_density,
    paper_features,
    ripley_curve,
    turning_angles,
)
from sptclass.motion.paths import Paths
from sptclass.report.figure import INK
from sptclass.report.pages import number
from sptclass.report.palette import CLASS_COLOURS
from sptclass.validation import examples
from sptclass.validation.drawing import draw_legend, percents
from sptclass.validation.examples import Cloud
from sptclass.validation.run import Validation
from sptclass.validation.scores import Key, Scores, Trial

SYMBOLS = dict(zip(PAPER_MEANINGS, ("a", "Pd", "b", "Pp"), strict=True))
_DOTS: dict[str, Any] = {"linewidths": 0, "alpha": 0.7, "rasterized": True}


def _colours(labels: Ints) -> list[str]:
    return [CLASS_COLOURS[CLASSES[label]] for label in labels]


def draw_angles(figure: Figure, validation: Validation) -> None:
    """Figure 2."""
    processes = examples.ANGLE_PROCESSES
    tracks = examples.example_tracks(validation.settings, processes, examples.ANGLES_LENGTH)
    densities, width = angle_density(*turning_angles(Paths.of(tracks))), 2 * np.pi / ANGLE_BINS
    centres, fine = width * (np.arange(ANGLE_BINS) - ANGLE_BINS // 2), np.linspace(-np.pi, np.pi)
    panels = zip(
        figure.subplots(2, 3).flat, processes, densities, paper_features(tracks), strict=True
    )
    for axes, process, density, (a, direction, *_) in panels:
        axes.bar(centres, density, 0.94 * width, color=CLASS_COLOURS[CLASSES[process.label]])
        axes.plot(fine, np.polyval(np.polyfit(centres, density, 2), fine), color=INK, linewidth=1)
        axes.set_title(
            f"{process.name}\na = {number(round(a, 3))}, Pd = {number(round(direction, 2))}"
        )
        axes.set_xticks([-np.pi, 0, np.pi], ["−π", "0", "π"])
        axes.set_ylim(0, max(0.4, 1.05 * density.max()))
    figure.supxlabel("Turning angle", fontsize="medium")
    figure.supylabel("Density", fontsize="medium")


def draw_importance(figure: Figure, validation: Validation) -> None:
    """Figure 3."""
    grid = figure.add_gridspec(2, len(validation.embeddings), height_ratios=(1, 1.25))
    bars = None
    for column, (length, cloud) in enumerate(validation.embeddings.items()):
        bars = figure.add_subplot(grid[0, column], sharey=bars, title=f"N = {length}")
        _draw_drops(bars, validation.scores, length)
        _draw_cloud(figure.add_subplot(grid[1, column], projection="3d"), cloud)
    figure.axes[0].set_ylabel("Recall lost (points)")
    draw_legend(figure, figure.axes[0])


def _draw_drops(axes: Axes, scores: Scores, length: int) -> None:
    trial, places = Trial("clean", "paper", length), np.arange(len(SYMBOLS))
    for index, name in enumerate(MOTION_CLASSES):
        drops, margins = percents([scores[Key(trial, f"importance_{f}", name)] for f in SYMBOLS])
        xs, colour = places + 0.16 * (index - 2), CLASS_COLOURS[name]
        axes.bar(xs, drops, 0.16, yerr=margins, color=colour, label=name, error_kw={"lw": 0.6})
    axes.set_xticks(places, list(SYMBOLS.values()))
    axes.set_xlabel("Feature shuffled")


def _draw_cloud(axes: Any, cloud: Cloud) -> None:
    size = 200 / np.sqrt(len(cloud.points))
    axes.scatter(*cloud.points.T, s=size, c=_colours(cloud.labels), depthshade=False, **_DOTS)
    axes.set(xticks=[], yticks=[], zticks=[])
    axes.margins(0)
    axes.view_init(elev=50, azim=-70)  # from above: t-SNE starts with its widest spread along x, y


def draw_spreading(figure: Figure, validation: Validation) -> None:
    """Figure 4."""
    clouds = examples.spreading(validation.settings)
    rates, plateaus = figure.subplots(1, 2)
    for axes, feature in ((rates, "ripley_b"), (plateaus, "ripley_pp")):
        for place, cloud in enumerate(clouds.values()):
            values = cloud.points[:, list(SYMBOLS).index(feature)]
            xs = place + np.linspace(-0.3, 0.3, len(values))
            axes.scatter(xs, values, 60 / np.sqrt(len(xs)), _colours(cloud.labels), **_DOTS)
            axes.hlines(np.median(values), place - 0.38, place + 0.38, color=INK, linewidth=1.2)
        axes.set_xticks(range(len(clouds)), list(clouds))
    rates.set(yscale="log", ylabel="Rate b")
    rates.yaxis.set_major_formatter("{x:g}")
    plateaus.set(ylim=(0, None), ylabel="Share of non-zero derivatives Pp")


def draw_ripley(figure: Figure, validation: Validation) -> None:
    """Figure 5."""
    processes, length = examples.RIPLEY_PROCESSES, examples.SPREADING_LENGTH
    curves = ripley_curve(Paths.of(examples.example_tracks(validation.settings, processes, length)))
    axes, labels = figure.subplots(), [process.label for process in processes]
    for index, (process, curve) in enumerate(zip(processes, curves, strict=True)):
        dashes = "--" if process.label in labels[:index] else "-"
        colour = CLASS_COLOURS[CLASSES[process.label]]
        axes.plot(range(1, length + 1), curve, dashes, color=colour, label=process.name)
    axes.set(xscale="log", xlabel="Radius k, in mean steps", ylabel="Ripley's index K")
    axes.set_xticks([1, 3, 10, 30, 100, 300])
    axes.xaxis.set_major_formatter("{x:g}")
    figure.legend(loc="outside right center", frameon=False)
