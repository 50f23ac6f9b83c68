"""Frame numbers and the frame interval, from a column of times."""

import numpy as np

from sptclass.data import Floats
from sptclass.errors import InputError
from sptclass.io.calibration import Reading
from sptclass.io.limits import MAX_FRAMES, Source
from sptclass.io.tracks.points import Numbers

TOLERANCE = 0.3  # of a frame, for rounded or jittering times


def interval_readings(frames: Numbers, times: Numbers, unit: str, source: str) -> list[Reading]:
    """The interval, from the earliest and the latest frame, as times are often rounded."""
    known = np.isfinite(frames) & np.isfinite(times)
    frames, times = frames[known], times[known]
    if not unit or not frames.size or frames.min() == frames.max():
        return []
    first, last = frames.argmin(), frames.argmax()
    interval = (times[last] - times[first]) / (frames[last] - frames[first])
    off_line = np.abs(times - times[first] - (frames - frames[first]) * interval).max()
    caveat = (
        f"The times in {source} do not rise evenly with the frame number. The mean interval is "
        "used; give --frame-interval to use another."
    )
    is_uneven = bool(off_line > 2 * abs(interval))
    return [Reading("frame_interval_s", interval, unit, source, caveat=caveat * is_uneven)]


def frames_from_times(source: Source, times: Numbers, title: str) -> Floats:
    """Frame numbers for times that lie on a regular grid, on which time 0 is frame 0."""
    known = np.isfinite(times)
    distinct, places = np.unique(times[known], return_inverse=True)
    steps = np.diff(distinct, prepend=distinct[:1])
    is_step = steps > 1e-9 * np.abs(distinct).max(initial=0)  # else one time, computed two ways
    frames = np.where(known, 0.0, np.nan)
    if not is_step.any():
        return frames
    shortest = steps[is_step].min()
    interval = steps[is_step & (steps < (1.5 + TOLERANCE) * shortest)].mean()
    counts = np.rint(steps / interval)
    # After a long pause the count is less sure, but no track continues across one.
    if (uneven := (np.abs(steps / interval - counts) > TOLERANCE) & (counts < 20)).any() or (
        np.median(counts[is_step]) > 20
    ):
        at = uneven.argmax() or 1
        problem = (
            f"The times in {title!r} are not evenly spaced: {distinct[at]:g} follows "
            f"{distinct[at - 1]:g}, while the shortest step is {shortest:g}."
        )
        raise InputError(source, problem, "Add a column of frame numbers.")
    start = np.rint(distinct[0] * counts.sum() / (distinct[-1] - distinct[0]))
    is_clock_time = not 0 <= start <= MAX_FRAMES / 2
    frames[known] = (np.cumsum(counts) + (0 if is_clock_time else start))[places]
    return frames
