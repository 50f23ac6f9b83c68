from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from sptclass.data import CLASSES, MOTION_CLASSES, Calibration
from sptclass.study.record import CellRecord, record_cell
from sptclass.study.shares import cell_shares, separability_caution, unbiased_shares
from sptclass.study.summary import Study
from tests.study.simulated import CONFUSION, MIX, cell_of, member, record_of, tracks_of

COUNTS = st.lists(st.integers(0, 500), min_size=6, max_size=6).map(lambda c: np.array(c, float))


def values(shares):
    return np.array([shares[name].value for name in CLASSES])


def test_the_true_mix_comes_back_with_stuck_spots_counted_apart():
    mix = np.append(0.8 * MIX[:5], 0.2)
    shares = cell_shares(1e6 * mix @ CONFUSION, CONFUSION, 1e6, 1e6)
    assert values(shares) == pytest.approx([*MIX[:5], 0.2], abs=1e-3)


def test_shares_at_the_boundary_are_the_likeliest_ones():
    counts = np.array([80.0, 1, 0, 30, 2, 0])

    def surprise(mix):
        return -counts @ np.log(np.append(mix, 0) @ CONFUSION + 1e-12) + counts.sum() * mix.sum()

    best = minimize(surprise, np.full(5, 0.2), bounds=[(0, 1)] * 5).x
    assert unbiased_shares(counts, CONFUSION).min() < 0
    assert values(cell_shares(counts, CONFUSION, 100, 100))[:5] == pytest.approx(best, abs=0.005)


@given(COUNTS, st.integers(0, 99), st.booleans())
def test_shares_are_proper_for_any_counts_and_confusions(counts, seed, singular):
    confusion = np.random.default_rng(seed).dirichlet(np.full(6, 0.3), 6) / 2 + np.eye(6) / 2
    if singular:
        confusion[0] = confusion[4]
    shares = cell_shares(counts, confusion, counts[:5].sum(), counts.sum())
    if counts[:5].any():
        assert values(shares)[:5].sum() == pytest.approx(1)
        assert all(0 <= one.low <= one.value <= one.high <= 1 for one in shares.values())
    else:
        assert np.isnan(values(shares)[:5]).all()
    assert separability_caution(confusion) or not singular


@pytest.mark.parametrize(("n", "stuck"), [(15, 0), (200, 0), (600, 0.9)])
def test_a_cells_intervals_hold_the_truth(n, stuck):
    rng, truth = np.random.default_rng(1), np.append(MIX[:5], stuck)
    cells = rng.multinomial(n, np.append(MIX[:5] * (1 - stuck), stuck) @ CONFUSION, 400) * 1.0
    held = [
        [
            shares[name].low <= true <= shares[name].high
            for name, true in zip(CLASSES, truth, strict=True)
        ]
        for shares in (cell_shares(counts, CONFUSION, counts[:5].sum(), n) for counts in cells)
    ]
    assert np.mean(held, axis=0).min() >= 0.93


def test_cells_with_few_segments_do_not_distort_a_condition():
    rich = [record_of(1000 * MIX, np.eye(6))] * 6
    poor = [record_of([0, 0, 1, 0, 0, 0], 0.05 * np.eye(6) + 0.95 / 6)] * 3
    study = Study([member(str(n), "A", record) for n, record in enumerate(rich + poor)])
    assert study.conditions.loc[0, "share_DIR"] == pytest.approx(MIX[2], abs=0.03)


def test_a_rare_class_is_not_inflated_by_small_cells():
    rng, mix = np.random.default_rng(2), np.array([0.7, 0.3, 0, 0, 0, 0])
    records = [record_of(rng.multinomial(12, mix @ CONFUSION), CONFUSION) for _ in range(150)]
    study = Study([member(str(n), "A", record) for n, record in enumerate(records)])
    assert study.cells["share_FBM"].mean() > 0.03 > study.conditions.loc[0, "share_FBM"]


def test_segments_of_one_track_count_as_one():
    rng = np.random.default_rng(3)
    long = record_cell(cell_of(tracks_of(rng, np.zeros(4, int), length=1000)))
    short = record_cell(cell_of(tracks_of(rng, np.zeros(40, int))))
    assert long.counts["n_segments"] == short.counts["n_segments"] == 40
    assert (long.independent_tracks["all"], short.independent_tracks["all"]) == (4, 40)
    assert long.shares["BM"].low < short.shares["BM"].low - 0.1


@pytest.mark.parametrize("d_um2_s", [0.3, 0.04])
def test_the_real_classifiers_shares_are_within_5_points_at_any_speed(d_um2_s):
    labels = np.repeat(np.arange(6), np.rint(3000 * MIX).astype(int))
    record = record_cell(cell_of(tracks_of(np.random.default_rng(4), labels, d_um2_s)))
    assert [record.shares[name].value for name in MOTION_CLASSES] == pytest.approx(
        MIX[:5], abs=0.05
    )


def test_a_missing_calibration_is_said_with_its_option():
    cell = cell_of(tracks_of(np.random.default_rng(5), np.zeros(1, int)))
    bare = replace(cell, tracks=replace(cell.tracks, unit="px", calibration=Calibration()))
    said = set(record_cell(bare).warnings) - set(record_cell(cell).warnings)
    assert {text.split("Give ")[1].rstrip(".") for text in said} == {
        "--pixel-size",
        "--frame-interval",
    }


def test_a_record_survives_its_file(tmp_path):
    record = record_of([0, 0, 0, 0, 0, 3], CONFUSION)
    (tmp_path / "run.json").write_text(record.to_json(), "utf-8")
    assert "NaN" not in record.to_json()
    assert CellRecord.from_file(tmp_path / "run.json") == record
