"""Rows of equal plots, placed in inches. Matplotlib's own layout would triple the drawing time."""

from dataclasses import dataclass
from math import ceil

from matplotlib.axes import Axes
from matplotlib.figure import Figure

LEFT_IN, RIGHT_IN = 0.55, 0.05  # of each plot; the left holds its scale


@dataclass(frozen=True)
class Grid:
    n_plots: int
    most_columns: int
    above_in: float  # room for each plot's title
    plot_in: float
    below_in: float  # and for its labels

    @property
    def n_rows(self) -> int:
        return ceil(self.n_plots / self.most_columns)

    @property
    def row_in(self) -> float:
        return self.above_in + self.plot_in + self.below_in

    @property
    def height_in(self) -> float:
        return self.n_rows * self.row_in

    @property
    def n_columns(self) -> int:
        return ceil(self.n_plots / self.n_rows)

    def place(self, figure: Figure, top_in: float) -> list[Axes]:
        """Add the plots, starting so far below the figure's top."""
        width_in, height_in = figure.get_size_inches()
        column_in = width_in / max(self.n_columns, min(2, self.most_columns))
        margin_in = (width_in - self.n_columns * column_in) / 2 + LEFT_IN
        size = (column_in - LEFT_IN - RIGHT_IN) / width_in, self.plot_in / height_in
        plots = []
        for row, column in (divmod(at, self.n_columns) for at in range(self.n_plots)):
            left = (margin_in + column * column_in) / width_in
            bottom = 1 - (top_in + (row + 1) * self.row_in - self.below_in) / height_in
            plots.append(figure.add_axes((left, bottom, *size)))
        return plots
