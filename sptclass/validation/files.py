"""The validation's folder: the page, and the same numbers for programs."""

import json
from collections.abc import Sequence
from math import isfinite
from pathlib import Path

from sptclass import __version__
from sptclass.batch.folder import check_free, claimed, fresh_folder, publish, writing
from sptclass.batch.manifest import Manifest, seal
from sptclass.classifier.model import model_identity
from sptclass.data import Progress, no_progress
from sptclass.errors import OutputError
from sptclass.validation.page import validation_page
from sptclass.validation.published import published_scores
from sptclass.validation.run import Validation, validate
from sptclass.validation.scores import Key, Score
from sptclass.validation.settings import ValidationSettings

FORMAT, FORMAT_VERSION = "sptclass validation", 1
PAGE, NUMBERS = "index.html", "validation.json"


def write_validation(
    settings: ValidationSettings, folder: Path, progress: Progress = no_progress
) -> Sequence[Path]:
    """Validate, in place of the folder's last validation. Gives the edited files it set aside."""
    # All that can be refused is refused before the minutes of work.
    model_identity(settings.model)
    if Manifest.read(folder).stamp not in ("", FORMAT):
        problem = "It holds the results of sptclass run."
        raise OutputError(folder, problem, "Choose another folder with -o.")
    check_free(folder, (PAGE, NUMBERS))
    with claimed(folder) as staging:
        validation = validate(settings, progress)
        texts = {PAGE: validation_page(validation, NUMBERS), NUMBERS: validation_json(validation)}
        with writing(folder):
            staged = fresh_folder(staging)
            for name, text in texts.items():
                (staged / name).write_text(text, "utf-8")
            seal(staged, FORMAT, {})
        return publish(staged, folder)


def validation_json(validation: Validation) -> str:
    settings, ours, published = validation.settings, validation.scores, published_scores()
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "sptclass": __version__,
        "model": settings.model,
        "model_checksum": validation.model_checksum,
        "quick": settings.quick,
        "seed": settings.seed,
        "repeats": settings.repeats,
        "n_tracks": settings.n_tracks,
        "scores": [
            _row(key, ours.get(key), published.get(key)) for key in sorted(ours | published)
        ],
    }
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def _row(key: Key, ours: Score | None, published: Score | None) -> dict[str, object]:
    row: dict[str, object] = {**key.trial._asdict(), "measure": key.measure, "class": key.of}
    row["value"], row["margin"] = _numbers(ours)
    row["published"], row["published_margin"] = _numbers(published)
    return row


def _numbers(score: Score | None) -> list[float | None]:
    if score is None:
        return [None, None]
    return [
        round(number, 6) if isfinite(number) else None for number in (score.value, score.margin)
    ]
