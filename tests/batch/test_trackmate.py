import shutil

import psutil

from tests.batch.running import Recorder, run
from tests.paths import SAMPLES
from tests.study.simulated import SETTINGS


def test_a_worker_starts_one_fiji_for_all_its_movies(fiji, tmp_path):
    seen = set()

    class Watcher(Recorder):
        def finished(self, name, error):
            family = psutil.Process().children(recursive=True)
            seen.update(one.pid for one in family if "sptclass.fiji.child" in one.cmdline())

    for name in "abc":
        shutil.copy(SAMPLES / "movie.tif", tmp_path / f"{name}.tif")
    settings = SETTINGS.with_options(fiji=fiji)
    study, heard = run(tmp_path, None, settings, Watcher(), jobs=1)
    assert not study.failures
    engines = [one.record.chosen["engine"]["value"] for one in study.results.values()]
    assert (engines, len(seen), len(heard.messages)) == (["trackmate"] * 3, 1, 1)
