"""The tracks and forests of each repeat. Experiments that ask for the same ones get the same."""

import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
from numpy.random import Generator, SeedSequence

from sptclass.classifier.forest import Forest
from sptclass.classifier.paper_model import fit_paper_forest, paper_forest
from sptclass.simulate.camera import KnownTracks, balanced_labels
from sptclass.simulate.paper import clean_benchmark
from sptclass.validation.published import USUAL_LENGTH
from sptclass.validation.settings import ValidationSettings


def streams(settings: ValidationSettings, purpose: str) -> list[Generator]:
    """One for each repeat. Training spawns no streams, so it has met none, whatever its seed."""
    parent = SeedSequence(settings.seed, spawn_key=[zlib.crc32(purpose.encode())])
    return np.random.default_rng(parent).spawn(settings.repeats)


def clean_sets(settings: ValidationSettings, length: int) -> Iterable[KnownTracks]:
    """The paper's test tracks, for each repeat."""
    return _usual_sets(settings) if length == USUAL_LENGTH else _simulated(settings, length)


@lru_cache(maxsize=1)
def _usual_sets(settings: ValidationSettings) -> list[KnownTracks]:
    """Five experiments share these, and simulating takes most of their time."""
    return list(_simulated(settings, USUAL_LENGTH))


def _simulated(settings: ValidationSettings, length: int) -> Iterator[KnownTracks]:
    for rng in streams(settings, f"clean {length}"):
        yield clean_benchmark(rng, balanced_labels(settings.n_tracks), length)


@lru_cache(maxsize=8)
def paper_forests(settings: ValidationSettings, length: int) -> list[Forest]:
    """A forest for each repeat, trained afresh as in the paper unless time is short."""
    if settings.quick:
        return [paper_forest(length)] * settings.repeats
    rngs = streams(settings, f"forest {length}")
    return [Forest.from_sklearn(fit_paper_forest(rng, length)) for rng in rngs]
