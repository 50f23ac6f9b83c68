"""Run every experiment, sharing them out among the cores."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from joblib import Parallel, delayed

from sptclass.children import available_cores
from sptclass.classifier.model import model_identity
from sptclass.data import Progress, no_progress
from sptclass.errors import InputError
from sptclass.validation import model_experiments, paper_experiments, switching_experiments
from sptclass.validation.baselines import baselines
from sptclass.validation.examples import Cloud, embedding
from sptclass.validation.published import LENGTHS
from sptclass.validation.scores import Readings, Scores, summarise
from sptclass.validation.settings import ValidationSettings

Experiment = Callable[[ValidationSettings], Readings]

# The slowest come first, so that no core is left with one at the end.
EXPERIMENTS: tuple[Experiment, ...] = (
    paper_experiments.length_mismatch,
    *(partial(paper_experiments.clean_tracks, length=length) for length in reversed(LENGTHS)),
    paper_experiments.localisation_noise,
    switching_experiments.switching_tracks,
    switching_experiments.steady_tracks,
    baselines,
    model_experiments.clean_tracks,
    *(
        partial(model_experiments.camera_tracks, length=length, method=method)
        for length in model_experiments.CAMERA_LENGTHS
        for method in model_experiments.EXPOSURES
    ),
    *(
        partial(model_experiments.diffusion_recovery, method=method)
        for method in model_experiments.EXPOSURES
    ),
)


@dataclass(frozen=True)
class Validation:
    settings: ValidationSettings
    model_checksum: str
    scores: Scores
    embeddings: dict[int, Cloud]  # by track length


def validate(settings: ValidationSettings, progress: Progress = no_progress) -> Validation:
    checksum, lengths = model_identity(settings.model), paper_experiments.IMPORTANCE_LENGTHS
    tasks = [delayed(_scored)(experiment, settings) for experiment in EXPERIMENTS]
    tasks += [delayed(embedding)(settings, length) for length in lengths]
    workers = min(settings.jobs or available_cores(), len(tasks))
    results = []
    progress("Validating", 0, len(tasks))
    for result in Parallel(workers, return_as="generator", batch_size=1)(tasks):
        results.append(result)
        progress("Validating", len(results), len(tasks))
    if model_identity(settings.model) != checksum:
        problem = "This model was replaced while it was being validated."
        raise InputError(settings.model, problem, "Run the command again.")
    scores = {key: score for part in results[: len(EXPERIMENTS)] for key, score in part.items()}
    embeddings = dict(zip(lengths, results[len(EXPERIMENTS) :], strict=True))
    return Validation(settings, checksum, scores, embeddings)


def _scored(experiment: Experiment, settings: ValidationSettings) -> Scores:
    return summarise(experiment(settings))
