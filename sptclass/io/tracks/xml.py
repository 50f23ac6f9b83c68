"""Track files in XML, streamed, so that memory goes by the spots and not by the file's size."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NoReturn, Protocol
from xml.parsers import expat

from sptclass.errors import InputError
from sptclass.io.damage import COPY_AGAIN
from sptclass.io.limits import check_xml_size
from sptclass.io.tracks.particle_xml import ParticleCollector
from sptclass.io.tracks.points import Points
from sptclass.io.tracks.trackmate import TrackMateCollector
from sptclass.settings import InputSettings

CHUNK_BYTES = 1 << 20
LONGEST_TAG_BYTES = 16 * CHUNK_BYTES

Attributes = dict[str, str]


class Collector(Protocol):
    @property
    def handlers(self) -> Mapping[str, Callable[[Attributes], object]]:
        """What to do with each kind of element."""

    def points(self, path: Path, settings: InputSettings) -> Points: ...


COLLECTORS: dict[str, Callable[[], Collector]] = {  # by the root element
    "TrackMate": TrackMateCollector,
    "Tracks": ParticleCollector,
    "root": ParticleCollector,
}


def read_points(path: Path, settings: InputSettings) -> Points:
    check_xml_size(path)
    parser, collectors = expat.ParserCreate(), list[Collector]()

    def start_root(tag: str, attributes: Attributes) -> None:
        if tag not in COLLECTORS:
            problem = f"It is XML, but its first element, <{tag}>, is of no track format."
            raise InputError(path, problem, "Give XML from TrackMate or Icy, or in ISBI's layout.")
        collectors.append(COLLECTORS[tag]())
        handler_of = collectors[0].handlers.get

        def start(tag: str, attributes: Attributes) -> None:
            if handler := handler_of(tag):
                handler(attributes)

        parser.StartElementHandler = start
        start(tag, attributes)

    def refuse_entities(*_: object) -> NoReturn:
        problem = (
            "It declares XML entities, which no tracker writes and which are unsafe to expand."
        )
        raise InputError(path, problem, "Export it again from the tracker.")

    parser.StartElementHandler, parser.EntityDeclHandler = start_root, refuse_entities
    _parse(path, parser)
    return collectors[0].points(path, settings)


def _parse(path: Path, parser: expat.XMLParserType) -> None:
    try:
        with path.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                parser.Parse(chunk, False)
                if file.tell() - parser.CurrentByteIndex > LONGEST_TAG_BYTES:
                    raise expat.ExpatError("a tag does not end")
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise InputError(path, f"The XML is damaged or cut short ({error}).", COPY_AGAIN) from error
    except (KeyError, ValueError) as error:
        fault = (
            f"lacks the attribute {error}" if isinstance(error, KeyError) else f"is wrong ({error})"
        )
        problem = f"An element on line {parser.CurrentLineNumber} {fault}."
        raise InputError(path, problem, "Export it again from the tracker.") from error
