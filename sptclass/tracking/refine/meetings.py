"""Who is who after two tracks have met.

The steps at a meeting give the odds that the two were swapped there. How each looked and moved
before and after adds to them. Likely swaps are undone, and toss-ups are cut.
"""

from dataclasses import dataclass

import numpy as np

from sptclass.arrays import best_of_each
from sptclass.data import Floats, Ints
from sptclass.tracking.pairing import near_pairs
from sptclass.tracking.refine.steps import StepModel
from sptclass.tracking.spots import NONE, Places

_NEGLIGIBLE_ODDS = -7.0  # all odds here are natural logarithms
_TOSS_UP_ODDS = 0.5
_LONGEST_PARTING_FRAMES = 3  # within one meeting
_TRAIT_STEPS = 40
_MOST_TRAIT_ODDS = 6.0
_FEWEST_WINDOWS = 100


@dataclass(frozen=True)
class Meetings:
    crux: Ints  # (2, meetings): the spot of each track at which a swap is likeliest
    swap_odds: Floats  # (meetings,)


def neighbours(spots: Places, reach_px: float) -> Ints:
    """(2, pairs): the spots within reach of each other, in both orders."""
    a, b, _ = near_pairs(spots, spots, reach_px)
    return np.array([a[a != b], b[a != b]])


def untangle(model: StepModel, successor: Ints, amplitude: Floats, near: Ints) -> Ints:
    """Undo the likely swaps."""
    meetings = _meetings(model, successor, amplitude, near)
    successor = successor.copy()
    swapped = np.zeros(len(successor), bool)
    likeliest_first = np.argsort(-meetings.swap_odds, kind="stable")
    for a, b in meetings.crux.T[likeliest_first[: np.count_nonzero(meetings.swap_odds > 0)]]:
        if not (swapped[a] or swapped[b]):
            successor[[a, b]] = successor[[b, a]]
            swapped[[a, b]] = True
    return successor


def cut_toss_ups(model: StepModel, successor: Ints, amplitude: Floats, near: Ints) -> Ints:
    """End both tracks wherever nothing tells which went where."""
    meetings = _meetings(model, successor, amplitude, near)
    successor = successor.copy()
    successor[meetings.crux[:, meetings.swap_odds > -_TOSS_UP_ODDS]] = NONE
    return successor


def _meetings(model: StepModel, successor: Ints, amplitude: Floats, near: Ints) -> Meetings:
    pairs, odds = _possible_swaps(model, successor, near)
    tracks, frames = model.chains.track[pairs], model.spots.frame[pairs[0]]
    is_new = np.ones(len(odds), bool)
    is_new[1:] = np.diff(tracks).any(axis=0) | (np.diff(frames) > _LONGEST_PARTING_FRAMES)
    meeting, starts = np.cumsum(is_new) - 1, np.flatnonzero(is_new)
    first, last = pairs[:, is_new], pairs[:, np.roll(is_new, -1)]
    crux = pairs[:, best_of_each(meeting, odds)]
    # Two swaps cancel, so what counts is the chance of an odd number of them.
    certainty = np.multiply.reduceat(-np.tanh(odds / 2), starts).clip(-0.9999, 0.9999)
    swap_odds = -2 * np.arctanh(certainty)
    for trait in _traits(model, successor, amplitude):
        swap_odds -= _same_identity_odds(model, trait, first, last)
    return Meetings(crux, swap_odds)


def _possible_swaps(model: StepModel, successor: Ints, near: Ints) -> tuple[Ints, Floats]:
    """Pairs of spots that could trade successors, by tracks and then frame, and the odds of it."""
    track = model.chains.track
    a, b = near[:, (successor[near] != NONE).all(axis=0) & (track[near[0]] < track[near[1]])]
    odds = model.surprise(a, successor[a]) + model.surprise(b, successor[b])
    odds -= model.surprise(a, successor[b]) + model.surprise(b, successor[a])
    possible = model.allows(a, successor[b]) & model.allows(b, successor[a])
    rows = np.flatnonzero(possible & (odds > _NEGLIGIBLE_ODDS))
    rows = rows[np.lexsort((a[rows], track[b[rows]], track[a[rows]]))]
    return np.array([a[rows], b[rows]]), odds[rows]


def _traits(model: StepModel, successor: Ints, amplitude: Floats) -> list[Floats]:
    """Values, one a spot, whose mean may differ from one particle to the next."""
    spots, length = model.spots, model.step_lengths + 1e-9
    heading = np.array([spots.x[successor] - spots.x, spots.y[successor] - spots.y]) / length
    persistence = (heading * heading[:, successor]).sum(axis=0)
    return [np.log(amplitude), np.sqrt(length), *heading, persistence]


def _same_identity_odds(model: StepModel, trait: Floats, first: Ints, last: Ints) -> Floats:
    """Positive where the track that had more of a trait before the meeting has more after it.

    How far particles differ in the trait, and how far it wavers in one, is learnt from the movie.
    """
    chains, sums = model.chains, model.chains.running_sums(trait)

    def means(rows: Ints, offset: int) -> tuple[Floats, Floats]:
        total, count = chains.window(sums, rows, offset, offset + _TRAIT_STEPS - 1)
        return total / np.maximum(count, 1), count

    sample = np.arange(0, len(trait), 7)
    (early, n_early), (late, n_late) = means(sample, -_TRAIT_STEPS - 1), means(sample, 2)
    full = np.minimum(n_early, n_late) > 0.7 * _TRAIT_STEPS
    if np.count_nonzero(full) < _FEWEST_WINDOWS:
        return np.zeros(first.shape[1])
    wavering = np.var(early[full] - late[full]) / 2 + 1e-12
    spread = 2 * max(0, np.var(np.r_[early[full], late[full]]) - wavering)
    (before, n_before), (after, n_after) = means(first, -_TRAIT_STEPS - 1), means(last, 2)
    noise_before, noise_after = (
        (wavering * _TRAIT_STEPS / np.maximum(n, 1e-9)).sum(axis=0) for n in (n_before, n_after)
    )
    determinant = spread * (noise_before + noise_after) + noise_before * noise_after
    odds = 2 * spread * (before[0] - before[1]) * (after[0] - after[1]) / determinant
    return np.clip(odds, -_MOST_TRAIT_ODDS, _MOST_TRAIT_ODDS)
