import numpy as np
import pandas as pd
import pytest

from sptclass.study.dwell import measure_occupancy
from sptclass.study.summary import Study
from tests.study.simulated import (
    MIX,
    STATE_COLUMNS,
    finding,
    member,
    plain_record,
    record_of,
    switching,
)


def test_a_change_of_speed_or_of_track_is_no_exit():
    rows = [(1, 0, 9, "BM"), (1, 10, 29, "BM"), (1, 30, 39, "OU"), (2, 5, 14, "DIR")]
    occupancy = measure_occupancy(pd.DataFrame(rows, columns=STATE_COLUMNS), shortest=2)
    assert occupancy.time_shares[:3] == pytest.approx([0.6, 0.2, 0.2])
    assert occupancy.dwell_frames[:3] == pytest.approx([28, np.nan, np.nan], nan_ok=True)
    assert np.sum(occupancy.changes) == occupancy.changes[0][1] == 1


def test_stays_longer_than_the_tracks_are_measured_right():
    occupancy = measure_occupancy(switching(np.random.default_rng(0), (300, 100), 4000), shortest=1)
    assert occupancy.dwell_frames[:2] == pytest.approx([300, 100], rel=0.07)
    assert occupancy.time_shares[0] == pytest.approx(0.75, abs=0.02)


def study_of(**changes):
    rng = np.random.default_rng(1)
    stays = [("A", (200, 60))] * 6 + [("B", (200, 240))] * 6
    occupancies = [
        (name, measure_occupancy(switching(rng, means, 150), 1)) for name, means in stays
    ]
    return Study(
        [
            member(
                str(at),
                name,
                record_of(rng.multinomial(99, MIX), np.eye(6), occupancy=one, **changes),
            )
            for at, (name, one) in enumerate(occupancies)
        ]
    )


def test_longer_trapping_joins_the_comparison():
    study = study_of()
    changed = {row.measure for row in study.findings if row.is_significant}
    assert changed == {
        "time_share_BM",
        "time_share_OU",
        "exit_rate_OU_per_s",
        "rate_OU_to_BM_per_s",
    }
    assert finding(study, "exit_rate_OU_per_s").difference == pytest.approx(
        30 / 240 - 30 / 60, rel=0.15
    )
    assert study.conditions["dwell_OU_s"].tolist() == pytest.approx([2, 8], rel=0.15)


def test_with_no_frame_interval_there_are_shares_but_no_times():
    study = study_of(calibration=plain_record().calibration | {"frame_interval_s": None})
    assert study.cells["dwell_OU_s"].isna().all()
    assert finding(study, "time_share_OU").is_significant
    assert not study.comparison["measure"].str.endswith("_per_s").any()
