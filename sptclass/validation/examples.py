"""The tracks that the paper's Figures 2 to 5 show: pictures of features, with nothing to score."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from sptclass.data import Floats, Ints
from sptclass.motion.estimates import BM, CTRW, DIR, FBM, OU
from sptclass.motion.paper_features import paper_features
from sptclass.simulate.camera import balanced_labels
from sptclass.simulate.paper import clean_benchmark, euler_confined
from sptclass.simulate.processes import TABLE_1, ProcessRanges, unit_paths
from sptclass.validation.samples import streams
from sptclass.validation.settings import ValidationSettings

ANGLES_LENGTH, SPREADING_LENGTH = 1000, 300


@dataclass(frozen=True)
class Process:
    """One of the paper's examples, with σ = 1 and Δt = 1."""

    name: str
    label: int
    parameter: float = 0.0

    def track(self, rng: Generator, length: int) -> Floats:
        """(1, length, 2)"""
        if self.label == OU:
            kicks = rng.standard_normal((1, length, 2)) * (np.arange(length) > 0)[:, None]
            return euler_confined(kicks, np.array([self.parameter]))
        only = (self.parameter, self.parameter)  # a process reads no range but its own
        ranges = ProcessRanges(only, only, only, only, only, longest_pause=length / 5)
        return unit_paths(rng, np.array([self.label]), length, 1, ranges)[:, :, 0]


ANGLE_PROCESSES = (
    Process("BM", BM),
    Process("OU, λ = 0.5", OU, 0.5),
    Process("FBM, H = 0.2", FBM, 0.2),
    Process("FBM, H = 0.8", FBM, 0.8),
    Process("DIR, |u| = 0.7", DIR, 0.7),
    Process("CTRW, γ = 0.9", CTRW, 0.9),
)
RIPLEY_PROCESSES = (*ANGLE_PROCESSES, Process("CTRW, γ = 0.01", CTRW, 0.01))


@dataclass(frozen=True)
class Cloud:
    """A row of `points` for each track."""

    points: Floats
    labels: Ints


def example_tracks(
    settings: ValidationSettings, processes: tuple[Process, ...], length: int
) -> Floats:
    rng = streams(settings, f"examples {length}")[0]
    return np.concatenate([process.track(rng, length) for process in processes])


def embedding(settings: ValidationSettings, length: int) -> Cloud:
    """Figure 3: the four features in three dimensions, by t-SNE."""
    from sklearn.manifold import TSNE
    from sklearn.preprocessing import scale

    rng = streams(settings, f"embedding {length}")[0]
    labels = balanced_labels(min(settings.n_tracks, 1500))
    features = paper_features(clean_benchmark(rng, labels, length).positions_um)
    tsne = TSNE(3, learning_rate=len(labels) / 12, max_iter=500, random_state=rng.integers(2**32))
    return Cloud(tsne.fit_transform(scale(features)), labels)


def spreading(settings: ValidationSettings) -> dict[str, Cloud]:
    """Figure 4: the four features by process, with FBM's two regimes apart."""
    rng, clouds = streams(settings, "spreading")[0], {}
    regimes = {
        "FBM\nH < ½": replace(TABLE_1, hurst_high=TABLE_1.hurst_low),
        "FBM\nH > ½": replace(TABLE_1, hurst_low=TABLE_1.hurst_high),
    }
    groups = {"BM": BM, "OU": OU, "DIR": DIR, **dict.fromkeys(regimes, FBM), "CTRW": CTRW}
    for name, label in groups.items():
        labels = np.full(settings.n_per_class, label)
        if name in regimes:
            positions = unit_paths(rng, labels, SPREADING_LENGTH, 1, regimes[name])[:, :, 0]
        else:
            positions = clean_benchmark(rng, labels, SPREADING_LENGTH).positions_um
        clouds[name] = Cloud(paper_features(positions), labels)
    return clouds
