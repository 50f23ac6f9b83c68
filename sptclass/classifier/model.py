"""Model files: NumPy archives of plain arrays, with a JSON header. Nothing in them is run."""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np

from sptclass.classifier.confusion import ConfusionTable
from sptclass.classifier.forest import Forest
from sptclass.data import MOTION_CLASSES, Floats
from sptclass.errors import InputError
from sptclass.motion.features import FEATURES

FORMAT, FORMAT_VERSION = "sptclass model", 1
SHIPPED = Path(__file__).with_name("models")
STEADY, STILL, MIXED = SCREEN_LABELS = range(3)
_RETRAIN = "Make a model with sptclass train, or use --model default or --model paper."

Part = TypeVar("Part", Forest, ConfusionTable)


@dataclass(frozen=True)
class Model:
    """What `sptclass train` makes."""

    motion: Forest  # the five classes, from features that know nothing of size
    screen: Forest  # one steady motion, a stuck spot, or something else
    confusion: ConfusionTable
    familiar: Floats  # (2, FEATURES): the least and the greatest values met in training
    checksum: str = ""


def model_identity(model: str) -> str:
    """A checksum of the model that `--model` names. Refuses one that cannot be used."""
    if model == "paper":
        return f"{zlib.crc32((SHIPPED / 'paper.npz').read_bytes()):08x}"
    return load_model(model).checksum


def load_model(model: str) -> Model:
    """The default model, or a file's."""
    path = SHIPPED / "default.npz" if model == "default" else Path(model).expanduser()
    with _refusing(path):
        status = path.stat()
        return _read_model(path.resolve(), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=2)
def _read_model(path: Path, _modified: int, _size: int) -> Model:
    with np.load(path) as archive:
        columns = _feature_columns(path, json.loads(archive["header"].item()))
        motion, screen = (read_part(archive, name, Forest) for name in ("motion", "screen"))
        if not (
            motion.is_sound(len(columns), len(MOTION_CLASSES))
            and screen.is_sound(len(columns), len(SCREEN_LABELS))
        ):
            raise ValueError("its trees are damaged")
        familiar = np.repeat([[-np.inf], [np.inf]], len(FEATURES), axis=1)
        familiar[:, columns] = archive["familiar"]
        # The archive has a checksum of each member, which reading has just verified.
        checksums = np.array([member.CRC for member in archive.zip.infolist()], "<u4")
        return Model(
            motion=replace(motion, feature=columns.take(motion.feature)),
            screen=replace(screen, feature=columns.take(screen.feature)),
            confusion=read_part(archive, "confusion", ConfusionTable),
            familiar=familiar,
            checksum=f"{zlib.crc32(checksums.tobytes()):08x}",
        )


def _feature_columns(path: Path, header: dict[str, Any]) -> np.ndarray:
    """Where the file's features stand in FEATURES, so that later releases may add some."""
    if header["format"] != FORMAT:
        raise ValueError("it has another format")
    if header["format_version"] > FORMAT_VERSION:
        raise InputError(path, "A newer sptclass made this model.", "Upgrade sptclass.")
    if unknown := [name for name in header["features"] if name not in FEATURES]:
        problem = f"This model needs features that sptclass does not have: {', '.join(unknown)}."
        raise InputError(path, problem, _RETRAIN)
    return np.array([FEATURES.index(name) for name in header["features"]], np.uint8)


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        problem = f"This model cannot be opened: {error.strerror or error}."
        raise InputError(path, problem, _RETRAIN) from error
    except (ValueError, LookupError, TypeError, EOFError, BadZipFile, zlib.error) as error:
        raise InputError(
            path, "This is not a sptclass model, or it is damaged.", _RETRAIN
        ) from error


def read_part(archive: Mapping[str, Any], name: str, kind: type[Part]) -> Part:
    return kind(*(archive[f"{name}.{field.name}"] for field in fields(kind)))


def part_arrays(name: str, part: Forest | ConfusionTable) -> dict[str, Any]:
    return {f"{name}.{field.name}": getattr(part, field.name) for field in fields(part)}


def save_model(model: Model, settings: Mapping[str, Any], path: Path) -> None:
    """`settings` are kept in the header, to say how the model was trained."""
    header = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "features": FEATURES,
        "training": settings,
    }
    arrays: dict[str, Any] = {"header": np.array(json.dumps(header)), "familiar": model.familiar}
    for name in ("motion", "screen", "confusion"):
        arrays |= part_arrays(name, getattr(model, name))
    # Not compressed: unpacking would take longer than classifying a whole cell.
    with path.open("wb") as file:  # given a path, NumPy would add .npz to its name
        np.savez(file, **arrays)
