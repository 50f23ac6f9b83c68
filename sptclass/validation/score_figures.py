"""Scores against a setting: the paper's Figures 6 and 7, and those of the model in use."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sptclass.data import MOTION_CLASSES
from sptclass.report.figure import INK
from sptclass.report.palette import CLASS_COLOURS, REPLICATE_COLOURS
from sptclass.validation import published
from sptclass.validation.drawing import draw_legend, draw_scores
from sptclass.validation.model_experiments import CAMERA_LENGTHS, DIFFUSIONS_UM2_S, EXPOSURES
from sptclass.validation.paper_experiments import CONFIDENCES, MISMATCH_LENGTHS, THRESHOLDS
from sptclass.validation.run import Validation
from sptclass.validation.scores import N_BINS, Key, Scores, Trial

LEAST_BIN_SHARE = 0.005  # emptier bins would show only noise
_MEASURES = ("accuracy", "recall", "precision")
_EXPOSURE_COLOURS = dict(zip(EXPOSURES, REPLICATE_COLOURS, strict=False))


def draw_noise(figure: Figure, validation: Validation) -> None:
    """Figure 6, and below it the same with the threshold doubled."""
    rows = figure.subplots(len(THRESHOLDS), len(_MEASURES), sharey=True)
    for row, method, name in zip(rows, THRESHOLDS, ("√2 σ, as published", "2√2 σ"), strict=True):
        _draw_measures(row, validation.scores, [Trial("noise", method, x) for x in CONFIDENCES])
        for axes in row:
            axes.set(xlabel="Localisation confidence Lc", ylim=(-3, 103))
        row[0].set_ylabel(f"Threshold {name} (%)")
    _draw_bounds(rows[0], published.NOISE_LEAST, published.NOISE_FROM_LC, CONFIDENCES[-1])
    draw_legend(figure, rows[0][1])


def draw_mismatch(figure: Figure, validation: Validation) -> None:
    """Figure 7."""
    row = figure.subplots(1, len(_MEASURES), sharey=True)
    _draw_measures(
        row, validation.scores, [Trial("mismatch", "paper", n) for n in MISMATCH_LENGTHS]
    )
    _draw_bounds(
        row, published.MISMATCH_LEAST, published.MISMATCH_FROM_LENGTH, MISMATCH_LENGTHS[-1]
    )
    for axes in row:
        axes.set_xlabel("Length of the tested tracks")
    row[0].set(ylabel="%", ylim=(None, 101))
    draw_legend(figure, row[1])


def _draw_measures(row: Sequence[Axes], scores: Scores, trials: Sequence[Trial]) -> None:
    xs = [trial.setting for trial in trials]
    draw_scores(row[0], xs, [scores[Key(trial, "accuracy")] for trial in trials], INK, "all")
    for axes, measure in zip(row[1:], _MEASURES[1:], strict=True):
        for name in MOTION_CLASSES:
            line = [scores[Key(trial, measure, name)] for trial in trials]
            draw_scores(axes, xs, line, CLASS_COLOURS[name], name)
    for axes, measure in zip(row, _MEASURES, strict=True):
        axes.set(title=measure.capitalize(), xticks=xs)


def _draw_bounds(row: Sequence[Axes], least: Mapping[str, float], start: int, end: int) -> None:
    """What the paper's text says that its curves stay above."""
    for measure, bound in least.items():
        row[_MEASURES.index(measure)].hlines(100 * bound, start, end, INK, "dashed", linewidth=0.7)


def draw_reliability(figure: Figure, validation: Validation) -> None:
    row, scores = figure.subplots(1, len(CAMERA_LENGTHS), sharey=True), validation.scores
    for axes, length in zip(row, CAMERA_LENGTHS, strict=True):
        axes.axline((0, 0), slope=1, color=INK, linestyle="--", linewidth=0.7)
        for method, colour in _EXPOSURE_COLOURS.items():
            bins = [Trial(f"reliability_{length}", method, i / N_BINS) for i in range(N_BINS)]
            bins = [trial for trial in bins if scores[Key(trial, "share")].value >= LEAST_BIN_SHARE]
            stated = [100 * scores[Key(trial, "probability")].value for trial in bins]
            right = [scores[Key(trial, "accuracy")] for trial in bins]
            draw_scores(axes, stated, right, colour, EXPOSURES[method].name)
        axes.set(title=f"N = {length}", xlabel="Stated probability (%)")
        axes.set(xlim=(15, 102), ylim=(15, 102))
    row[0].set_ylabel("Right (%)")
    draw_legend(figure, row[0])


def draw_diffusion(figure: Figure, validation: Validation) -> None:
    row, scores = figure.subplots(1, len(EXPOSURES), sharey=True), validation.scores
    for axes, (method, colour) in zip(row, _EXPOSURE_COLOURS.items(), strict=True):
        trials = [Trial("diffusion", method, d) for d in DIFFUSIONS_UM2_S]
        lower, upper = (
            [100 * scores[Key(trial, f"{side}_quartile_ratio")].value for trial in trials]
            for side in ("lower", "upper")
        )
        axes.fill_between(DIFFUSIONS_UM2_S, lower, upper, color=colour, alpha=0.15, linewidth=0)
        axes.axhline(100, color=INK, linestyle="--", linewidth=0.7)
        medians = [scores[Key(trial, "median_ratio")] for trial in trials]
        draw_scores(axes, DIFFUSIONS_UM2_S, medians, colour, method)
        axes.set(title=EXPOSURES[method].name.capitalize(), xscale="log", xlabel="True D (µm²/s)")
        axes.set_xticks(DIFFUSIONS_UM2_S, [f"{d:g}" for d in DIFFUSIONS_UM2_S])
    row[0].set_ylabel("Estimated D (% of true)")
