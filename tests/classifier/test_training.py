import json
import pickle
from dataclasses import asdict

import numpy as np
import pytest

from sptclass.classifier.model import SHIPPED, model_identity
from sptclass.classifier.settings import TrainingSettings
from sptclass.classifier.training import train
from sptclass.errors import InputError, SettingsError
from sptclass.simulate.camera import balanced_labels, observe
from sptclass.simulate.processes import ProcessRanges, unit_paths
from tests.classifier.cells import classified, labels_of

SMALL = TrainingSettings(size=4000, trees=6, lengths=(50, 70), drift=(3, 4), seed=1)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "mine.model"
    train(SMALL, path)
    return path


def drifting(drift, length=60):
    rng = np.random.default_rng(0)
    paths = 0.1 * unit_paths(rng, balanced_labels(300), length, 4, ProcessRanges(drift=drift))
    return observe(rng, paths, 1, np.full(300, 0.02))


def test_a_model_learns_the_users_ranges(trained):
    def called(drift):
        return labels_of(classified(drifting(drift), model=str(trained), length=60).segments)

    assert np.mean(called((3, 4)) == balanced_labels(300)) > 0.7
    assert np.mean(called((3, 4))[2::5] == 2) > 0.95
    assert np.mean(called((0.4, 0.5))[2::5] == 2) < 0.2


def test_a_length_that_a_model_never_met_is_not_confident(trained):
    segments = classified(drifting((3, 4), 200), model=str(trained), length=200).segments
    assert (segments["doubt"] == "unlike the training tracks").all()


def test_the_same_seed_gives_the_same_model(trained, tmp_path):
    train(SMALL, tmp_path / "again.npz")
    assert model_identity(str(tmp_path / "again.npz")) == model_identity(str(trained))
    assert model_identity(str(trained)) not in (model_identity("default"), model_identity("paper"))


def test_the_shipped_model_is_small_and_from_the_default_settings():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) <= 10e6
    with np.load(SHIPPED / "default.npz", allow_pickle=False) as archive:
        header = json.loads(archive["header"].item())
    assert header["training"] == json.loads(json.dumps(asdict(TrainingSettings())))


def altered(model, path, header=None, **changes):
    with np.load(model) as archive:
        arrays = dict(archive)
    arrays["header"] = json.dumps(json.loads(arrays["header"].item()) | (header or {}))
    np.savez(path, **(arrays | {name: change(arrays[name]) for name, change in changes.items()}))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda model, path: None, "cannot be opened"),
        (lambda model, path: path.mkdir(), "cannot be opened"),
        (lambda model, path: path.write_bytes(b""), "not a sptclass model"),
        (lambda model, path: path.write_bytes(pickle.dumps([1])), "not a sptclass model"),
        (lambda model, path: path.write_bytes(model.read_bytes()[:9000]), "damaged"),
        (lambda model, path: np.savez(path, x=[1]), "not a sptclass model"),
        (lambda model, path: altered(model, path, {"format_version": 2}), "Upgrade"),
        (lambda model, path: altered(model, path, {"features": ["wobble"]}), "wobble"),
        (
            lambda model, path: altered(model, path, **{"motion.roots": lambda a: a + 10**6}),
            "damaged",
        ),
    ],
)
def test_a_file_that_is_no_usable_model_is_refused(trained, tmp_path, make, message):
    path = tmp_path / "bad.npz"
    make(trained, path)
    with pytest.raises(InputError, match=message):
        model_identity(str(path))


def test_a_wrong_range_is_named():
    with pytest.raises(SettingsError, match="--hurst-low"):
        TrainingSettings(hurst_low=(0.4, 0.2))
