"""Which engine runs. An engine is a function from a movie and parameters to spots and links."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from sptclass.data import Ints, Movie
from sptclass.errors import FijiError
from sptclass.fiji.locate import VARIABLE, Fiji, named_fiji, usual_fijis
from sptclass.settings import TrackingSettings
from sptclass.tracking.blocks import Workers
from sptclass.tracking.builtin import track_builtin
from sptclass.tracking.parameters import Parameters
from sptclass.tracking.spots import Spots
from sptclass.tracking.trackmate import describe_trackmate, track_trackmate

Engine = Callable[[Movie, Parameters, Workers], tuple[Spots, Ints]]


def resolve_engine(settings: TrackingSettings) -> tuple[TrackingSettings, str]:
    """Settings that name a definite engine, and one line that says which and why."""
    if settings.engine == "builtin":
        return settings, "Engine: built-in, as asked."
    fiji, account = _working_fiji(settings)
    if fiji is None:
        return replace(settings, engine="builtin"), f"Engine: built-in. {account}"
    return replace(settings, engine="trackmate", fiji=str(fiji)), f"Engine: {account}, from {fiji}."


def engine_for(settings: TrackingSettings) -> tuple[str, str, Engine]:
    """The engine's name, what exactly it is, and its function."""
    if settings.engine != "builtin":
        fiji, account = _working_fiji(settings)
        if fiji is not None:
            return "trackmate", account, partial(track_trackmate, fiji=fiji)
    return "builtin", "the built-in engine", track_builtin


def _working_fiji(settings: TrackingSettings) -> tuple[Fiji | None, str]:
    """A Fiji and its versions; or, if `auto` may do without, None and the reason."""
    if named := named_fiji(settings.fiji):
        return named, describe_trackmate(named)
    reason = "No Fiji was found."
    for folder in usual_fijis():
        try:
            return folder, describe_trackmate(folder)
        except FijiError as error:
            reason = str(error)
    if settings.engine == "trackmate":
        raise FijiError(f"{reason} Name a Fiji with --fiji or {VARIABLE}, or use --engine builtin.")
    return None, reason
