"""The validation as one page."""

from math import isfinite

from sptclass.report.pages import UNKNOWN, render
from sptclass.validation import feature_figures, score_figures, switching_experiments
from sptclass.validation.drawing import as_svg
from sptclass.validation.model_experiments import CAMERA_LENGTHS, DIFFUSIONS_UM2_S, EXPOSURES
from sptclass.validation.published import LENGTHS, USUAL_LENGTH, published_scores
from sptclass.validation.run import Validation
from sptclass.validation.scores import ALL, Key, Score, Trial

# How each is drawn, and its height in inches.
_FIGURES = {
    "angles": (feature_figures.draw_angles, 3.3),
    "importance": (feature_figures.draw_importance, 4.3),
    "spreading": (feature_figures.draw_spreading, 2.5),
    "ripley": (feature_figures.draw_ripley, 2.3),
    "noise": (score_figures.draw_noise, 4.2),
    "mismatch": (score_figures.draw_mismatch, 2.3),
    "reliability": (score_figures.draw_reliability, 2.6),
    "diffusion": (score_figures.draw_diffusion, 2.1),
}


def validation_page(validation: Validation, numbers_file: str) -> str:
    published = published_scores()

    def pair(trial: tuple[str, str, float], measure: str, of: str = ALL) -> list[Score | None]:
        """Ours, and the paper's."""
        key = Key(Trial(*trial), measure, of)
        return [validation.scores.get(key), published.get(key)]

    values = {
        "settings": validation.settings,
        "checksum": validation.model_checksum,
        "numbers_file": numbers_file,
        "pair": pair,
        "fixed": fixed,
        "figures": {
            name: as_svg(draw, validation, high) for name, (draw, high) in _FIGURES.items()
        },
        "switching": switching_experiments,
        "LENGTHS": LENGTHS,
        "USUAL_LENGTH": USUAL_LENGTH,
        "CAMERA_LENGTHS": CAMERA_LENGTHS,
        "EXPOSURES": {method: exposure.name for method, exposure in EXPOSURES.items()},
        "DIFFUSIONS": DIFFUSIONS_UM2_S,
    }
    return render("validation.html", values)


def fixed(value: float, digits: int) -> str:
    return f"{value:.{digits}f}" if isfinite(value) else UNKNOWN
