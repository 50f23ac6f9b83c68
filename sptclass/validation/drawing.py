"""What the validation's figures share: their size, their lines, and becoming SVG."""

import io
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sptclass.report.figure import STYLE, WIDTH_IN
from sptclass.validation.scores import Score

Content = TypeVar("Content")


def as_svg(draw: Callable[[Figure, Content], None], content: Content, height_in: float) -> str:
    """An element for a page. Clouds of points go in as pictures, which keeps it small."""
    with matplotlib.rc_context(STYLE):
        figure, text = Figure((WIDTH_IN, height_in), layout="constrained"), io.StringIO()
        draw(figure, content)
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        figure.savefig(text, format="svg", dpi=200, metadata=metadata)
    return text.getvalue()[text.getvalue().find("<svg") :]


def percents(scores: Sequence[Score]) -> tuple[list[float], list[float]]:
    """The values, and the margins."""
    return [100 * score.value for score in scores], [100 * score.margin for score in scores]


def draw_scores(
    axes: Axes, xs: Sequence[float], scores: Sequence[Score], colour: str, label: str
) -> None:
    """A line in percent, with the intervals."""
    look: dict[str, Any] = {"marker": "o", "markersize": 2.5, "linewidth": 1, "elinewidth": 0.7}
    axes.errorbar(xs, *percents(scores), color=colour, label=label, **look)


def draw_legend(figure: Figure, axes: Axes) -> None:
    """That of one panel, below them all."""
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
