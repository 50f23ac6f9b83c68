import re

import numpy as np
import pytest

from sptclass.api import classify
from sptclass.classifier.paper_model import paper_forest
from sptclass.motion.estimates import BM, DIR
from sptclass.motion.paper_features import paper_features
from sptclass.simulate.camera import KnownTracks, balanced_labels
from sptclass.simulate.paper import clean_benchmark
from sptclass.simulate.settings import TrackSimulation
from sptclass.simulate.tracks import simulate_tracks
from sptclass.validation import published
from sptclass.validation.paper_experiments import expected_displacement, recall_drops
from sptclass.validation.samples import paper_forests
from sptclass.validation.settings import ValidationSettings


# Enough tracks for a standard error of 0.4 points at most.
@pytest.mark.parametrize(
    ("length", "number"), [(40, 10_000), (70, 7500), (100, 5000), (200, 1500), (300, 750)]
)
def test_the_paper_model_is_within_two_points_of_table_2(length, number):
    tracks = simulate_tracks(TrackSimulation(number=number, length=length, clean=True, seed=1))
    segments = classify(tracks, model="paper", length=length, immobility=0, drift=False)
    truth = tracks["true_class"].to_numpy()[::length]
    accuracy = 100 * np.mean(segments["class"].to_numpy() == truth)
    assert accuracy == pytest.approx(published.TABLE_2[length][0][0], abs=2)


def test_the_published_tables_are_the_papers(shared):
    lines = (shared / "paper.txt").read_text("utf-8").splitlines()
    rows = [re.findall(r"([\d.]+) ± ?([\d.]+)", line) for line in lines if "\t" in line]
    printed = [[(float(a), float(b)) for a, b in row] for row in rows if row]
    tables = published.TABLE_2, published.TABLE_3, published.TABLE_5
    ours = [list(filter(None, row)) for table in tables for row in table.values()]
    assert printed == [*ours, list(published.TABLE_2[100][1:])]


def test_a_full_run_trains_a_fresh_forest_for_each_repeat(monkeypatch):
    monkeypatch.setattr(ValidationSettings, "repeats", 2)
    first, second = paper_forests.__wrapped__(ValidationSettings(), 40)
    assert not np.array_equal(first.threshold, second.threshold)
    assert not np.array_equal(first.threshold, paper_forest(40).threshold)


def test_shuffling_costs_only_where_a_feature_is_needed():
    rng = np.random.default_rng(2)
    tracks = clean_benchmark(rng, balanced_labels(500), 100)
    features = paper_features(tracks.positions_um)
    features[:, 1] = 0
    drops = recall_drops(rng, paper_forest(100), features, tracks.labels)
    assert drops[1] == pytest.approx(0)
    assert drops[2].argmax() == 1  # the paper: b matters most to OU


def test_the_expected_displacement_is_that_of_equation_1():
    d_dt, drift = 0.02, np.array([0.3, 0.4])
    steps = np.random.default_rng(3).normal(0, np.sqrt(2 * d_dt), (2, 20_000, 2))
    steps[1] += drift
    tracks = KnownTracks(steps.cumsum(axis=1), np.array([BM, DIR]), np.zeros(2), np.zeros(2))
    assert expected_displacement(tracks) == pytest.approx(np.sqrt([d_dt, d_dt + 0.25]), rel=0.02)
