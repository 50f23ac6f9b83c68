from dataclasses import replace

import numpy as np
import pytest

from sptclass.study.summary import Study
from tests.study.simulated import (
    CONFUSION,
    MIX,
    SHIFTED,
    Arm,
    Design,
    finding,
    member,
    plain_record,
    record_of,
)

PLAIN = Arm(MIX, CONFUSION, CONFUSION)


def cells(condition, n, replicate="", mix=MIX, **changes):
    rng = np.random.default_rng([n, *condition.encode()])
    records = [record_of(rng.multinomial(80, mix), np.eye(6), **changes) for _ in range(n)]
    return [
        member(f"{condition}/{at}", condition, one, replicate) for at, one in enumerate(records)
    ]


@pytest.mark.parametrize("design", [Design(), Design(days_shared=False, day_spread=0.5)])
def test_no_effect_is_seldom_found(design):
    """The benchmark measures the rate closely. A test that ignores days would give over 30%."""
    rng = np.random.default_rng(0)
    p = [finding(design.study(rng, PLAIN, PLAIN), "composition").p for _ in range(150)]
    assert np.mean(np.array(p) < 0.05) <= 0.06


def test_a_shift_is_found_and_said_plainly():
    design = Design(day_spread=0, days_named=False)
    study = design.study(np.random.default_rng(1), PLAIN, replace(PLAIN, mix=SHIFTED))
    found = {row.measure: row for row in study.findings if row.p_adjusted < 0.01}
    assert set(found) == {"composition", "BM", "OU"}
    assert found["BM"].ci_low < -0.2 < found["BM"].ci_high < 0
    assert study.verdict[0].startswith("The mix of motion classes differs between A and B")
    assert study.verdict[2].startswith("The OU share is higher in B than in A: +")


def test_other_confusions_are_not_taken_for_another_mix():
    design, rng = Design(day_spread=0, days_named=False, cells_a_day=15), np.random.default_rng(2)
    sharp, blurred = np.eye(6), np.linalg.matrix_power(CONFUSION, 2)
    mix = np.array([0.15, 0.1, 0.1, 0.15, 0.5, 0])
    known = design.study(rng, Arm(mix, sharp, sharp), Arm(mix, blurred, blurred))
    ignored = design.study(rng, Arm(mix, sharp, sharp), Arm(mix, blurred, sharp))
    assert finding(ignored, "composition").p < 0.01
    assert finding(known, "composition").p > 0.05
    assert "No difference" in known.verdict[0]


@pytest.mark.parametrize(
    ("members", "reason"),
    [
        (lambda: cells("A", 2) + cells("B", 9, mix=SHIFTED), "too few cells"),
        (lambda: cells("A", 9, "Monday") + cells("B", 9, "Friday", SHIFTED), "single replicate"),
    ],
)
def test_a_design_that_allows_no_test_gives_no_p(members, reason):
    study = Study(members())
    assert study.comparison[["p", "p_adjusted", "ci_low", "ci_high"]].isna().all(axis=None)
    assert finding(study, "OU").difference > 0.1
    assert reason in study.verdict[0]


def test_a_condition_with_one_replicate_is_compared_within_it():
    study = Study(cells("A", 5, "1") + cells("A", 6, "2", SHIFTED) + cells("B", 4, "1", SHIFTED))
    row = finding(study, "OU")
    assert (row.n_cells_a, row.n_cells_b, row.is_significant) == (5, 4, True)
    assert "of one replicate" in study.verdict[0]


def test_cells_that_agree_by_chance_prove_no_more_than_their_counts():
    """Nothing is called immobile or DIR on either side, and only the corrections differ."""
    calls = {"A": ([9, 3, 0, 2, 1, 0], np.eye(6)), "B": ([9, 3, 0, 2, 1, 0], CONFUSION)}
    kinds = {name: record_of(*called) for name, called in calls.items()}
    kinds["C"] = record_of(np.zeros(6), np.eye(6))
    study = Study([member(f"{c}{n}", c, one) for c, one in kinds.items() for n in range(4)])
    assert study.comparison["p"].min() > 0.1
    assert finding(study, "log10_d_um2_s").note == "every cell of a condition has the same value"
    assert study.conditions["n_cells"].tolist() == [4, 4, 0]
    assert study.conditions.loc[0, "share_immobile_high"] > 0.03
    assert "C against A was not tested" in study.verdict[1]


def test_pairs_are_adjusted_together_and_many_conditions_meet_the_first_only():
    three = Study([one for name in "ABC" for one in cells(name, 4)]).comparison
    whole = three[three["measure"] == "composition"]
    assert whole["p_adjusted"].min() == pytest.approx(min(3 * whole["p"].min(), 1))
    seven = Study([one for name in "ABCDEFG" for one in cells(name, 3)]).comparison
    assert set(seven["condition_a"]) == {"A"}


def test_a_slower_condition_is_reported_as_a_factor():
    def with_d(members, d_um2_s):
        for at, one in enumerate(members):
            medians = {**plain_record().medians, "d_um2_s": d_um2_s * 1.1**at}
            yield member(one.name, one.condition, replace(one.result.record, medians=medians))

    study = Study([*with_d(cells("A", 5), 0.2), *with_d(cells("B", 5), 0.05)])
    assert "The median D is lower in B than in A: ×0.25 " in study.verdict[-1]


def test_unlike_recordings_are_flagged():
    quality, calibration = plain_record().quality, plain_record().calibration
    bright = cells("A", 4, quality=quality | {"snr": 12})
    assert Study(bright + cells("B", 4, quality=quality | {"snr": 11})).cautions == ()
    other = {
        "quality": quality | {"snr": 4},
        "calibration": calibration | {"frame_interval_s": 0.1},
    }
    snr, interval, unplaced = Study(bright + cells("B", 4, **other) + cells("", 1)).cautions
    assert snr.startswith("Signal to noise: the conditions differ (A 12, B 4")
    assert "frame interval is not the same" in interval
    assert "no condition" in unplaced


def test_a_file_that_is_there_twice_is_flagged():
    twice = cells("A", 1, checksums={"a": "1"}) + cells("B", 1, checksums={"b": "1"})
    assert Study(twice).cautions == (
        "Some data count twice: B/0 is a copy of A/0. Remove the copies.",
    )
