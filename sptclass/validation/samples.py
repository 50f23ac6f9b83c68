"""The tracks and forests of each repeat. Experiments that ask for the same ones get the same."""

import zlib
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator, SeedSequence

from sptclass.classify.forest import Forest
from sptclass.classify.paper_model import fit_paper_forest, paper_forest
from sptclass.simulate.camera import KnownTracks, balanced_labels
from sptclass.simulate.paper import clean_benchmark
from sptclass.validation.settings import ValidationSettings


def streams(settings: ValidationSettings, purpose: str) -> list[Generator]:
    """One for each repeat. Training spawns no streams, so it has met none, whatever its seed."""
    parent = SeedSequence(settings.seed, spawn_key=[zlib.crc32(purpose.encode())])
    return np.random.default_rng(parent).spawn(settings.repeats)


def clean_sets(settings: ValidationSettings, length: int) -> Iterator[KnownTracks]:
    for rng in streams(settings, f"clean {length}"):
        yield clean_benchmark(rng, balanced_labels(settings.n_tracks), length)


def paper_forests(settings: ValidationSettings, length: int) -> list[Forest]:
    """A forest for each repeat, trained afresh as in the paper unless time is short."""
    if settings.quick:
        return [paper_forest(length)] * settings.repeats
    rngs = streams(settings, f"forest {length}")
    return [Forest.from_sklearn(fit_paper_forest(rng, length)) for rng in rngs]
