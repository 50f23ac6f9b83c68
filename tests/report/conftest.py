import json
import shutil
import time

import pytest

from sptclass.batch import run_batch
from sptclass.settings import BatchSettings
from tests.paths import SAMPLES
from tests.report import browser
from tests.study.simulated import SETTINGS, write_tracks

AWKWARD = ("<b>x</script>", "=1+1")


@pytest.fixture(scope="session")
def awkward_study(tmp_path_factory):
    """Two conditions with names that pages and spreadsheets might run, a movie, and two duds."""
    root = tmp_path_factory.mktemp("awkward")
    names = [f"=cell #{number} µ&amp;.csv" for number in range(8)]
    for seed, name in enumerate(names):
        write_tracks(root / "data" / name, seed, n_tracks=8 + seed)
    shutil.copy(SAMPLES / "movie.tif", root / "data")
    (root / "data/short.csv").write_text("track_id,frame,x_um,y_um\n1,0,0,0\n1,1,0,1\n", "utf-8")
    (root / "data/broken.tif").write_text("no image", "utf-8")
    rows = [f"{name},{AWKWARD[at // 4]},{{=day{at % 2}}}" for at, name in enumerate(names)]
    (root / "sheet.csv").write_text("\n".join(["file,condition,replicate", *rows]), "utf-8")
    settings = SETTINGS.with_options(engine="builtin", along_track=True)
    batch = BatchSettings(sheet=root / "sheet.csv", jobs=1)
    return root / "out", run_batch([root / "data"], root / "out", settings, batch)


@pytest.fixture(scope="session")
def chromium():
    if not browser.is_installed():
        pytest.skip("chromium and chromedriver are not on PATH")
    pytest.importorskip("selenium")
    with browser.chromium() as driver:
        yield driver


@pytest.fixture
def visit(chromium):
    """Opens a page. Afterwards there must have been no console error and no request."""

    def open_page(path):
        chromium.get(path.as_uri())
        while chromium.execute_script(
            "return document.querySelector('#tracks:not([data-drawn=yes])')"
        ):
            assert chromium.get_log("browser") == []
            time.sleep(0.02)
        return chromium

    chromium.get("about:blank")
    chromium.get_log("performance")
    yield open_page
    assert chromium.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in chromium.get_log("performance")]
    urls = [
        e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"
    ]
    assert urls
    assert all(url.startswith(("file:", "data:")) for url in urls)
