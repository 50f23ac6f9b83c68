"""`sptclass train`."""

from pathlib import Path
from typing import Annotated

from sptclass.classifier.settings import TrainingSettings
from sptclass.cli import display
from sptclass.cli.options import FLAT, OUTPUT


def train(
    *,
    output: Annotated[Path, OUTPUT] = Path("sptclass-model.npz"),
    training: Annotated[TrainingSettings, FLAT] = TrainingSettings(),
) -> None:
    """Train a forest on simulated tracks, to a file for --model.

    Parameters
    ----------
    output
        The model file to write. It must not exist yet.
    """
    from sptclass.classifier.training import train

    with display.writing(output) as draft, display.one_bar() as progress:
        train(training, draft, progress)
