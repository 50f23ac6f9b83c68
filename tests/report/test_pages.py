import time

import numpy as np
import pytest

from sptclass.data import CLASSES
from sptclass.report import drawing_data
from sptclass.report.cell_page import cell_page
from sptclass.report.palette import CLASS_COLOURS
from sptclass.study.record import record_cell
from tests.report.conftest import AWKWARD
from tests.study.simulated import cell_of, tracks_of

COUNT_PIXELS = """
const canvas = document.getElementById(arguments[0]), wanted = arguments[1];
const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
copy.drawImage(canvas, 0, 0);
const pixels = copy.getImageData(0, 0, canvas.width, canvas.height).data;
let count = 0;
for (let i = 0; i < pixels.length; i += 4) count += wanted.every((v, k) => pixels[i + k] === v);
return count;
"""


def find(page, selector):
    return page.find_elements("css selector", selector)


def texts(page, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map((one) => one.textContent)"
    return page.execute_script(script, selector)


def pixels_of(page, name, canvas="tracks"):
    while not find(page, "#tracks[data-drawn=yes]"):
        time.sleep(0.02)
    return page.execute_script(COUNT_PIXELS, canvas, list(bytes.fromhex(CLASS_COLOURS[name][1:])))


def page_of(cell, folder):
    (folder / "report.html").write_text(cell_page("cell", cell, record_cell(cell)), "utf-8")
    return folder / "report.html"


def test_the_index_keeps_names_as_text_sorts_and_links(awkward_study, visit):
    output, study = awkward_study
    page = visit(output / "index.html")
    assert texts(page, "#conditions tbody th")[:2] == list(AWKWARD)
    assert texts(page, ".verdict > b") == [study.verdict[0]]
    assert "=1+1" in texts(page, ".plot svg text")
    assert "not an image file" in texts(page, "#cells")[0]
    heading = find(page, "#cells th button")[texts(page, "#cells th button").index("Tracks")]
    heading.click()
    heading.click()
    by_tracks = study.cells[study.cells["status"] == "ok"].sort_values("n_tracks", ascending=False)
    assert texts(page, "#cells a")[:9] == by_tracks["name"].tolist()
    find(page, "#cells a")[1].click()
    assert texts(page, "h1") == ["=cell #7 µ&amp;"]


def test_classes_can_be_hidden_and_a_clicked_track_tells_its_figures(awkward_study, visit):
    from selenium.webdriver import ActionChains

    output, study = awkward_study
    page, result = visit(output / "movie/report.html"), study.results["movie"]
    assert pixels_of(page, "OU") > 100
    find(page, ".chip:has([value=OU])")[0].click()
    assert pixels_of(page, "OU") == 0 < pixels_of(page, "DIR")

    row = result.states[result.states["class"] == "DIR"].nlargest(1, "n_points").iloc[0]
    spots = result.spots.query(
        "track_id == @row.track_id and @row.first_frame <= frame <= @row.last_frame"
    )
    spot, canvas = spots.iloc[len(spots) // 2], find(page, "#tracks")[0]
    scale = canvas.size["width"] / 192
    offset = round((spot.x_px - 95.5) * scale), round((spot.y_px - 79.5) * scale)
    ActionChains(page).move_to_element_with_offset(canvas, *offset).click().perform()
    assert texts(page, "#details h3")[0].startswith(f"Track {row.track_id}: DIR")
    shown = [float(text[:-1]) for text in texts(page, "#probabilities td:last-child")]
    assert shown == pytest.approx([100 * row[f"p_{name}"] for name in CLASSES], abs=0.51)
    assert find(page, "#msd polyline")


def test_the_report_shows_stretches_typical_tracks_and_quality(awkward_study, visit):
    output, study = awkward_study
    page, result = visit(output / "movie/report.html"), study.results["movie"]
    assert len(find(page, "#timeline rect")) == len(result.states)
    assert pixels_of(page, "OU", "map") > 0 == pixels_of(page, "BM", "map")
    assert len(find(page, ".typical")) == result.segments["class"].nunique()
    assert len(find(page, "#confusion td")) == 36
    assert len(find(page, "#quality svg")) >= 3
    find(page, "#timeline rect")[0].click()
    assert texts(page, "#details h3")[0].startswith(texts(page, "#timeline title")[0])
    assert len(page.print_page()) > 10_000


def test_an_empty_cells_report_says_what_to_change(awkward_study, visit):
    page = visit(awkward_study[0] / "short/report.html")
    assert "longer tracks are needed" in texts(page, ".stop")[0]


def test_the_msd_takes_its_lags_from_frame_numbers(tmp_path, visit):
    table = tracks_of(np.random.default_rng(0), np.zeros(1, int))
    table["x_um"], table["y_um"] = 0.3 * table["frame"], 5.0
    page = visit(page_of(cell_of(table.drop(index=[10, 11, 50])), tmp_path))
    msd = page.execute_script("return meanSquaredDisplacement(0, xs.length)")
    assert msd["y"] == pytest.approx((0.3 * 30 * np.array(msd["x"])) ** 2, rel=1e-4)


def test_of_too_many_tracks_a_sample_is_drawn_with_the_typical_ones(tmp_path, visit, monkeypatch):
    monkeypatch.setattr(drawing_data, "MOST_POINTS", 1500)
    cell = cell_of(tracks_of(np.random.default_rng(1), np.arange(60) % 6))
    page = visit(page_of(cell, tmp_path))
    assert "A random 15 of the tracks" in texts(page, "figcaption")[0]
    rows = [typical.row for typical in cell.classification.typical.values()]
    assert texts(page, ".typical a") == [f"track {n}" for n in cell.segments["track_id"][rows]]
