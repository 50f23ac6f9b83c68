"""The picture that `sptclass preview` writes."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sptclass.settings import option_name
from sptclass.tracking.preview import Preview

_SIGNATURE = "sptclass preview"
_SPOT_COLOUR, _NOISE_COLOUR = "#E69F00", "#999999"


def draw_preview(preview: Preview, title: str, path: Path) -> None:
    """A few frames with their spots, the qualities with the threshold, and the values to use."""
    figure = Figure(figsize=(15, 8.5))
    grid = figure.add_gridspec(
        2, 3, height_ratios=(2, 1), left=0.05, right=0.98, top=0.91, bottom=0.07, wspace=0.04
    )
    figure.suptitle(title, parse_math=False)
    for column, index in enumerate(preview.frames):
        _draw_frame(figure.add_subplot(grid[0, column]), preview, index)
    _draw_qualities(figure.add_subplot(grid[1, :2]), preview)
    lines = [
        f"--{option_name(name)} {chosen.value:g}\n     {chosen.source}"
        for name, chosen in preview.chosen.items()
    ]
    figure.text(0.7, 0.31, "\n".join(lines), va="top", size=12, linespacing=1.5)
    metadata = {"Software": _SIGNATURE}
    figure.savefig(path, format="png", metadata=metadata, pil_kwargs={"compress_level": 1})


def is_preview(path: Path) -> bool:
    """Whether we wrote this file, and so may replace it."""
    if not path.is_file():
        return False
    with path.open("rb") as picture:
        return f"Software\0{_SIGNATURE}".encode() in picture.read(200)


def _draw_frame(axes: Axes, preview: Preview, index: int) -> None:
    frame, spots = preview.frames[index], preview.spots[preview.spots.frame == index]
    black, white = np.quantile(frame, (0.01, 0.9995))
    axes.imshow(frame, cmap="gray", vmin=black, vmax=white)
    diameter_pt = max(3, 2 * float(preview.chosen["spot_size_px"].value) * 320 / max(frame.shape))
    axes.scatter(spots.x, spots.y, diameter_pt**2, "none", edgecolors=_SPOT_COLOUR, linewidths=0.7)
    axes.set_title(f"Frame {index}: {len(spots):,} spots")
    axes.set_axis_off()


def _draw_qualities(axes: Axes, preview: Preview) -> None:
    threshold, qualities = float(preview.chosen["threshold"].value), preview.peak_qualities
    highest = max(1.5 * threshold, np.quantile(preview.spots.quality, 0.99) if preview.spots else 1)
    edges = np.linspace(0, highest, 121)
    for kept, colour in ((False, _NOISE_COLOUR), (True, _SPOT_COLOUR)):
        counts, _ = np.histogram(qualities[(qualities >= threshold) == kept], edges)
        axes.stairs(np.log10(1 + counts), edges, fill=True, color=colour)
    powers = np.arange(int(axes.get_ylim()[1]) + 1)
    axes.set_yticks(np.log10(1 + 10**powers), [f"{10**power:,}" for power in powers])
    axes.axvline(threshold, color="black", label=f"threshold {threshold:g}")
    axes.set(xlabel="Quality: noise to the left, spots to the right", ylabel="Peaks")
    axes.legend(loc="upper right")
