"""Which files a cell and a study get."""

from pathlib import Path

from sptclass.io import write_trackmate_xml
from sptclass.report.cell_page import cell_page
from sptclass.report.csv_text import without_formulas, write_numbers, write_table
from sptclass.report.study_page import study_page
from sptclass.results import Cell
from sptclass.settings import SPOT_SIZE_PX
from sptclass.study.record import CellRecord
from sptclass.study.summary import Study

RECORD, SPOTS, SEGMENTS, STATES = "run.json", "spots.csv", "segments.csv", "states.csv"
INDEX, CELLS, CONDITIONS, COMPARISON = "index.html", "cells.csv", "conditions.csv", "comparison.csv"
FIGURE_SVG, FIGURE_PDF, WORKBOOK = "figure.svg", "figure.pdf", "study.xlsx"
STUDY_FILES = (INDEX, CELLS, CONDITIONS, COMPARISON, FIGURE_SVG, FIGURE_PDF, WORKBOOK)


def write_tables(folder: Path, cell: Cell) -> None:
    """A cell's spots, segments and tracks."""
    folder.mkdir(exist_ok=True)
    write_numbers(folder / SPOTS, cell.spots)
    write_table(folder / SEGMENTS, cell.segments)
    if cell.states is not None:
        write_table(folder / STATES, cell.states)
    _write_xml(folder / "trackmate.xml", cell)


def write_report(folder: Path, name: str, cell: Cell, record: CellRecord) -> None:
    """The rest of a cell's files."""
    _write_text(folder / "settings.toml", cell.settings.to_toml())
    _write_text(folder / "report.html", cell_page(name, cell, record))
    _write_text(folder / RECORD, record.to_json())


def write_study(folder: Path, study: Study) -> None:
    """The files about all cells. The figure and the workbook need two cells with segments."""
    write_table(folder / CELLS, without_formulas(study.cells))
    write_table(folder / CONDITIONS, without_formulas(study.conditions))
    if study.findings:
        write_table(folder / COMPARISON, without_formulas(study.comparison))
    figure = ""
    if sum(summary.n_cells for summary in study.summaries) > 1:
        from sptclass.report.figure import save_figure
        from sptclass.report.workbook import write_workbook

        save_figure(study, folder / FIGURE_SVG, folder / FIGURE_PDF)
        write_workbook(folder / WORKBOOK, study)
        figure = (folder / FIGURE_SVG).read_text("utf-8")
    downloads = [name for name in STUDY_FILES if (folder / name).exists()]
    _write_text(folder / INDEX, study_page(study, figure, downloads))


def _write_xml(path: Path, cell: Cell) -> None:
    spot_size_px = cell.tracks.chosen_number("spot_size_px") or SPOT_SIZE_PX
    named = cell.chosen.get("movie")  # by a TrackMate file
    movie_path = Path(cell.source) if cell.movie else Path(str(named.value)) if named else None
    write_trackmate_xml(path, cell.tracks, cell.segments, cell.states, movie_path, spot_size_px)


def _write_text(path: Path, text: str) -> None:
    path.write_text(text, "utf-8", "replace", newline="\n")
