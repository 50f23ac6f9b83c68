"""How well pauses and jumps, seen through localisation error, explain a segment.

A Kalman filter follows the spot's true position. At each frame it weighs "stayed" against
"jumped" and merges the two outcomes. Several filters run side by side, with different rates of
jumping and different errors, and one that always moves: free motion.
"""

from dataclasses import dataclass

import numpy as np

from sptclass.data import Floats
from sptclass.motion.gaussian_fits import Fit
from sptclass.motion.paths import Paths

JUMP_RATES = np.array([0.08, 0.2, 0.4])  # per frame
_LEAST_VARIANCE = 1e-5
_FITTED_ADVANTAGE = 2.0  # what free motion gains by having been fitted to these very points
_MOST_PER_STEP = 3.0  # of evidence, so that one wrong link does not make a CTRW


@dataclass(frozen=True)
class PauseFit:
    """Evidence is a log-likelihood less that of free motion. Variances are in `Paths`' units."""

    evidence: Floats
    capped_evidence: Floats  # with no step counting for much
    n_jumps: Floats
    noise_variance: Floats


def fit_pauses(paths: Paths, free: Fit, blur: float) -> PauseFit:
    steps_per_jump = 1 + blur / 2  # a jump during the exposure shows in two steps
    moving = np.tile(JUMP_RATES, 2)[:, None] * steps_per_jump
    after_move = blur * (0.25 + 0.75 * moving) + (1 - blur) * 0.05
    after_pause = moving * (1 - after_move) / (1 - moving)
    noise = _noise_candidates(paths, free, blur, moving[: len(JUMP_RATES)])
    # The last filter always moves.
    jump, after_pause, after_move = (
        np.vstack([values, [[1]]]) for values in ((1 - blur / 4) / moving, after_pause, after_move)
    )
    likelihood, moved = _filter(paths, noise, jump * free.step_variance, after_pause, after_move)
    gain = (likelihood[:, :-1] - likelihood[:, -1:]) * paths.seen.T[1:, None]
    evidence, weights = _average(_over_frames(gain))
    return PauseFit(
        evidence=evidence + _FITTED_ADVANTAGE,
        capped_evidence=_average(_over_frames(gain.clip(max=_MOST_PER_STEP)))[0]
        + _FITTED_ADVANTAGE,
        n_jumps=(weights * _over_frames(moved[:, :-1])).sum(axis=0) / steps_per_jump,
        noise_variance=(weights * noise[:-1] * (noise[:-1] > _LEAST_VARIANCE)).sum(axis=0).round(9),
    )


def _noise_candidates(paths: Paths, free: Fit, blur: float, moving: Floats) -> Floats:
    """Variances as the shortest steps have them, as the spectrum has them, and of free motion."""
    # Squared steps of error alone are exponential with mean 4 σ²; short jumps inflate them a bit.
    from_steps = 0.8 * paths.step_quantile(0.2) / (-4 * np.log1p(-0.2 / (1 - moving)))
    from_steps = np.maximum(from_steps, paths.grain**2 / 6)
    from_spectrum = np.tile(free.noise_variance, (len(moving), 1))
    less_blur = free.noise_variance - blur / 6 * free.step_variance
    return np.vstack([from_steps, from_spectrum, less_blur]).clip(_LEAST_VARIANCE)


def _over_frames(values: Floats) -> Floats:
    return values.sum(axis=0, dtype=float)


def _average(log_likelihoods: Floats) -> tuple[Floats, Floats]:
    """The log of the filters' mean likelihood, and each filter's share of it."""
    peak = log_likelihoods.max(axis=0)
    weights = np.exp(log_likelihoods - peak)
    return peak + np.log(weights.mean(axis=0)), weights / weights.sum(axis=0)


def _filter(
    paths: Paths, noise: Floats, jump: Floats, after_pause: Floats, after_move: Floats
) -> tuple[Floats, Floats]:
    """(steps, filters, segments): each point's log-likelihood, and the chance that it moved."""
    noise, jump, after_pause, persistence = (
        np.broadcast_to(values, noise.shape).astype(np.float32)
        for values in (noise, jump + _LEAST_VARIANCE, after_pause, after_move - after_pause)
    )
    frames = slice(1, paths.span.max())
    xs, ys, seens = (
        np.ascontiguousarray(values.T[frames], np.float32)
        for values in (paths.points.real, paths.points.imag, paths.seen)
    )
    density = np.ones((paths.steps.shape[1], *noise.shape), np.float32)
    moves = np.zeros_like(density)
    x, y, moved = np.zeros((3, *noise.shape), np.float32)
    doubt = noise.copy()
    for frame, (new_x, new_y, seen) in enumerate(zip(xs, ys, seens, strict=True)):
        chance = after_pause + persistence * moved
        dx, dy = (new_x - x) * seen, (new_y - y) * seen
        miss = (dx * dx + dy * dy) * -0.5
        if_still = 1 / (doubt + noise)
        if_moved = 1 / (doubt + noise + jump)
        moving = chance * if_moved * np.exp(np.maximum(miss * if_moved, -25))
        total = moving + (1 - chance) * if_still * np.exp(np.maximum(miss * if_still, -50))
        moved = moving / total * seen
        extra_gain = noise * (if_still - if_moved)
        gain = doubt * if_still + moved * extra_gain
        x += gain * dx
        y += gain * dy
        updated = gain * noise - moved * (1 - moved) * extra_gain * extra_gain * miss
        doubt = np.where(seen, updated, doubt + chance * jump)
        density[frame], moves[frame] = total, moved
    return np.log(density, out=density), moves
