import pytest

from tests.batch.running import run
from tests.study.simulated import write_tracks


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """Two conditions of four track files, and their results from an undisturbed run."""
    root = tmp_path_factory.mktemp("finished")
    for seed in range(8):
        condition = ("drug", "untreated")[seed // 4]
        write_tracks(root / "data" / condition / f"cell{seed % 4}.csv", seed, n_tracks=25)
    study, _ = run(root / "data", root / "results", jobs=2)
    return root / "data", root / "results", study
