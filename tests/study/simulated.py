"""Studies with known truth: as track files, and as records that skip the classifier."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd

from sptclass import analysis
from sptclass.data import CLASSES, Calibration, Tracks
from sptclass.settings import Settings
from sptclass.simulate.camera import camera_benchmark
from sptclass.simulate.tracks import track_table
from sptclass.study.members import Member
from sptclass.study.record import record_cell
from sptclass.study.summary import Study

MIX = np.array([0.40, 0.15, 0.10, 0.20, 0.15, 0.0])
SHIFTED = MIX + np.array([-0.2, 0.2, 0, 0, 0, 0])
CONFUSION = np.array(
    [
        [0.80, 0.02, 0.03, 0.10, 0.05, 0.00],
        [0.02, 0.88, 0.00, 0.06, 0.00, 0.04],
        [0.09, 0.00, 0.88, 0.03, 0.00, 0.00],
        [0.08, 0.06, 0.06, 0.72, 0.08, 0.00],
        [0.25, 0.01, 0.00, 0.04, 0.70, 0.00],
        [0.00, 0.03, 0.00, 0.00, 0.00, 0.97],
    ]
)
STATE_COLUMNS = ["track_id", "first_frame", "last_frame", "class"]
CALIBRATION = {"pixel_size": 0.1, "frame_interval": 0.0333, "exposure": 0.0333}
SETTINGS = Settings().with_options(**CALIBRATION)


def tracks_of(rng, labels, d_um2_s=0.2, length=100):
    """Camera tracks, D within a factor of 1.5, scattered over an oval cell."""
    known = camera_benchmark(rng, labels, length, (d_um2_s / 1.5, d_um2_s * 1.5))
    radius, angle = np.sqrt(rng.random(len(labels))), rng.uniform(0, 2 * np.pi, len(labels))
    places = np.column_stack([14 * np.cos(angle), 10 * np.sin(angle)]) * radius[:, None] + 20
    table = track_table(replace(known, positions_um=known.positions_um + places[:, None]))
    table["frame"] += np.repeat(rng.integers(0, 300, len(labels)), length)
    return table[["track_id", "frame", "x_um", "y_um"]]


def write_tracks(path, seed=0, n_tracks=10, mix=MIX, d_um2_s=0.2):
    rng = np.random.default_rng(seed)
    path.parent.mkdir(parents=True, exist_ok=True)
    table = tracks_of(rng, rng.choice(len(CLASSES), n_tracks, p=mix), d_um2_s)
    table.to_csv(path, index=False, float_format="%.3f", lineterminator="\n")
    return path


def switching(rng, mean_frames, n_tracks, length=150):
    """Stretches that go back and forth between BM and OU, until their tracks end."""
    rows = []
    for track in range(n_tracks):
        state, frame = int(rng.random() * sum(mean_frames) > mean_frames[0]), 0
        while frame < length:
            end = min(frame + rng.geometric(1 / mean_frames[state]), length)
            rows.append((track, frame, end - 1, ("BM", "OU")[state]))
            state, frame = 1 - state, end
    return pd.DataFrame(rows, columns=STATE_COLUMNS)


def cell_of(table, settings=SETTINGS):
    spots = table.rename(columns={"x_um": "x", "y_um": "y"}).assign(quality=np.nan)
    tracks = Tracks(spots, "um", Calibration(0.1, 1 / 30, 1 / 30))
    return analysis.classify_whole(tracks, settings, "simulated")


def varied(mix, effect):
    changed = mix * np.exp(effect)
    return changed / changed.sum()


@cache
def plain_record():
    return record_cell(cell_of(tracks_of(np.random.default_rng(0), np.arange(5))))


def record_of(counts, confusion, **changes):
    """The record of a cell with these calls, each segment a track of its own."""
    return replace(
        plain_record(),
        class_counts=dict(zip(CLASSES, map(int, counts), strict=True)),
        independent_tracks={"moving": float(sum(counts[:5])), "all": float(sum(counts))},
        confusion=np.asarray(confusion).tolist(),
        **changes,
    )


def member(name, condition, record, replicate=""):
    return Member(name, name, condition, replicate, SimpleNamespace(record=record))


@dataclass(frozen=True)
class Arm:
    """A condition: its true mix, how it is really called, and how the product expects it to be."""

    mix: np.ndarray
    called: np.ndarray
    expected: np.ndarray


@dataclass(frozen=True)
class Design:
    """The spreads are standard deviations of the logarithm of each share, and of D."""

    n_days: int = 3
    cells_a_day: int = 4
    cell_spread: float = 0.25
    day_spread: float = 0.25
    dish_spread: float = 0.0  # of one condition on one day
    dish_tilt: float = 0.0  # likewise, but only between BM and OU
    days_shared: bool = True
    days_named: bool = True

    def study(self, rng, *arms):
        days = rng.normal(0, self.day_spread, (len(arms) * self.n_days, 7))
        members = []
        for (side, arm), day in product(enumerate(arms), range(self.n_days)):
            day += 0 if self.days_shared else side * self.n_days
            dish = days[day] + rng.normal(0, self.dish_spread, 7)
            dish[:2] += rng.normal(0, self.dish_tilt) * np.array([1, -1])
            for _ in range(self.cells_a_day):
                record = self._cell(rng, arm, dish + rng.normal(0, self.cell_spread, 7))
                replicate = f"day{day}" if self.days_named else ""
                members.append(member(f"cell{len(members)}", "AB"[side], record, replicate))
        return Study(members)

    @staticmethod
    def _cell(rng, arm, effect):
        n_tracks = int(rng.lognormal(np.log(80), 0.7)) + 1
        counts = rng.multinomial(n_tracks, varied(arm.mix, effect[:6]) @ arm.called)
        medians = {"d_um2_s": 0.2 * np.exp(effect[6]), "alpha": None, "loc_error_um": None}
        return record_of(counts, arm.expected, medians=medians)


def finding(study, measure):
    return next(row for row in study.findings if row.measure == measure)


def write_sample_study(folder):
    """What samples/study holds: the ligand confines 25 points of BM, and slows every class."""
    rng = np.random.default_rng(5)
    arms = {
        "control": ([0.45, 0.10, 0.08, 0.17, 0.12, 0.08], 0.2),
        "ligand": ([0.20, 0.35, 0.08, 0.17, 0.12, 0.08], 0.1),
    }
    days = rng.normal(0, 0.12, (4, 7))
    for (condition, (mix, d_um2_s)), day, cell in product(arms.items(), range(4), range(3)):
        effect = days[day] + rng.normal(0, 0.15, 7)
        path = folder / condition / f"day{day + 1}" / f"cell{cell + 1}.csv"
        seed, n_tracks = rng.integers(1 << 30), rng.integers(28, 44)
        write_tracks(
            path, seed, n_tracks, varied(np.array(mix), effect[:6]), d_um2_s * np.exp(effect[6])
        )


if __name__ == "__main__":
    from tests.paths import SAMPLES

    write_sample_study(SAMPLES / "study")
