"""`sptclass simulate tracks` and `sptclass simulate movie`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from sptclass.cli import display
from sptclass.cli.options import FLAT, OUTPUT
from sptclass.simulate.movie_settings import MovieSimulation
from sptclass.simulate.settings import TrackSimulation

app = App(name="simulate", help="Make tracks or a movie with known motion.")

_LISTS = Parameter(consume_multiple=True)


@app.command
def tracks(
    *,
    output: Annotated[Path, OUTPUT] = Path("simulated-tracks.csv"),
    simulation: Annotated[TrackSimulation, FLAT, _LISTS] = TrackSimulation(),
) -> None:
    """Make a table of tracks, with each one's true class.

    Parameters
    ----------
    output
        The CSV file to write. It must not exist yet.
    """
    from sptclass.simulate.tracks import simulate_tracks

    with display.writing(output) as draft:
        simulate_tracks(simulation).to_csv(draft, index=False, lineterminator="\n")


@app.command
def movie(
    *,
    output: Annotated[Path, OUTPUT] = Path("simulated-movie.tif"),
    compress: bool = False,
    simulation: Annotated[MovieSimulation, FLAT, _LISTS] = MovieSimulation(),
) -> None:
    """Make a TIFF movie, and beside it a table of its true tracks.

    Parameters
    ----------
    output
        The TIFF file to write. It must not exist yet.
    compress
        Make a smaller file that is slower to read.
    """
    from sptclass.simulate.movie import SimulatedMovie

    simulated = SimulatedMovie(simulation)
    truth = output.with_name(f"{output.stem}_truth.csv")
    with display.writing(truth) as table, display.writing(output) as stack:
        with display.one_bar() as progress:
            simulated.write(stack, compress, progress)
        simulated.truth().to_csv(table, index=False, float_format="%.4f", lineterminator="\n")
