"""The TrackMate engine. Our reader's frames go to Fiji's process, and arrays come back."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from sptclass.data import Floats, Ints, Movie, Pixels
from sptclass.errors import FijiError
from sptclass.fiji.locate import Fiji, MavenEndpoint, trackmate_version
from sptclass.fiji.process import START_LIMIT_S, running
from sptclass.tracking.blocks import Workers
from sptclass.tracking.parameters import Parameters, check_spot_count
from sptclass.tracking.spots import NONE, Spots, links_among

_BLOCK_PIXELS = 2**24
_PACKAGE = "fiji.plugin.trackmate"


def track_trackmate(
    movie: Movie, parameters: Parameters, workers: Workers, fiji: Fiji
) -> tuple[Spots, Ints]:
    """The spots in reading order, and each one's successor."""
    with running(fiji) as process:

        def detect_block(frames: range) -> None:
            pixels = {frame: movie.read_frame(frame) for frame in frames}
            counts = process.call(_detect, pixels, parameters, workers.threads)
            check_spot_count(movie, frames[int(np.argmax(counts))], max(counts))

        process.call(_forget_spots)
        Workers(1, workers.progress).map_blocks("Finding spots", movie, _BLOCK_PIXELS, detect_block)
        spots, successor = process.call(_link, parameters, workers.threads)
    order = spots.reading_order()
    return spots[order], links_among(successor, order)


def describe_trackmate(fiji: Fiji) -> str:
    """Prove that this Fiji's TrackMate loads, and name its version and its Java's."""
    if not isinstance(fiji, MavenEndpoint):
        trackmate_version(fiji)
    with running(fiji) as process:
        version = process.call(_load, limit_s=START_LIMIT_S)
        return f"TrackMate {version} on Java {process.java_version}"


# Everything below runs in Fiji's process.

_spots_by_frame: dict[int, Any] = {}


def _java(name: str) -> Any:
    import scyjava

    return scyjava.jimport(name)


def _load() -> str:
    _java(f"{_PACKAGE}.detection.LogDetector")
    _java(f"{_PACKAGE}.tracking.jaqaman.SimpleSparseLAPTrackerFactory")
    return str(_java(f"{_PACKAGE}.TrackMate").PLUGIN_NAME_VERSION)


def _forget_spots() -> None:
    _spots_by_frame.clear()


def _detect(frames: dict[int, Pixels], parameters: Parameters, threads: int) -> list[int]:
    """Find and keep the spots of some frames, and count them."""
    first, *others = frames.values()
    # The first call sets up TrackMate's shared context, which is not safe from several threads.
    found = [_detect_frame(first, parameters)]
    with ThreadPoolExecutor(threads) as pool:
        found += pool.map(lambda pixels: _detect_frame(pixels, parameters), others)
    _spots_by_frame.update(zip(frames, found, strict=True))
    return [len(spots) for spots in found]


def _detect_frame(pixels: Pixels, parameters: Parameters) -> Any:
    from jpype import JArray, JDouble, JFloat, JLong

    values = JArray(JFloat)(pixels.astype(np.float32).ravel())
    image = _java("net.imglib2.img.array.ArrayImgs").floats(values, JLong[:](pixels.shape[::-1]))
    radius_px, subpixel, median_filter = parameters.spot_size_px / 2, True, False
    detector = _java(f"{_PACKAGE}.detection.LogDetector")(
        image,
        image,
        JDouble[:]([1, 1, 1]),
        radius_px,
        parameters.threshold,
        subpixel,
        median_filter,
    )
    return _result_of(detector, threads=1)


def _link(parameters: Parameters, threads: int) -> tuple[Spots, Ints]:
    collection = _java(f"{_PACKAGE}.SpotCollection")()
    listed = _java("java.util.ArrayList")()
    for frame, found in _spots_by_frame.items():
        collection.put(frame, found)
        listed.addAll(found)
    _forget_spots()
    collection.setVisible(True)
    names = ("FRAME", "POSITION_X", "POSITION_Y", "QUALITY")
    frames, x, y, quality = (_numbers(listed.stream(), "getFeature", name) for name in names)
    successor = np.full(len(frames), NONE)
    if len(np.unique(frames)) > 1:  # TrackMate takes having nothing to link for a failure
        graph = _result_of(_tracker(collection, parameters), threads)
        ends = _edge_rows(graph, ids=_numbers(listed.stream(), "ID"))
        sources, targets = np.where(frames[ends[0]] < frames[ends[1]], ends, ends[::-1])
        successor[sources] = targets
    return Spots(frames.astype(int), x, y, quality), successor


def _tracker(collection: Any, parameters: Parameters) -> Any:
    factory = _java(f"{_PACKAGE}.tracking.jaqaman.SimpleSparseLAPTrackerFactory")()
    settings = factory.getDefaultSettings()
    double, integer = _java("java.lang.Double"), _java("java.lang.Integer")
    settings.put("LINKING_MAX_DISTANCE", double(parameters.link_distance_px))
    settings.put("GAP_CLOSING_MAX_DISTANCE", double(parameters.gap_distance_px))
    settings.put("MAX_FRAME_GAP", integer(parameters.max_gap + 1))
    return factory.create(collection, settings)


def _result_of(algorithm: Any, threads: int) -> Any:
    algorithm.setNumThreads(threads)
    if not (algorithm.checkInput() and algorithm.process()):
        raise FijiError(
            f"TrackMate failed: {str(algorithm.getErrorMessage()).strip().rstrip('.')}. "
            "Update Fiji with Help > Update, or use --engine builtin."
        )
    return algorithm.getResult()


def _edge_rows(graph: Any, ids: Floats) -> Ints:
    """The two ends of every edge, as rows of the spot table."""
    by_id = np.argsort(ids)
    ends = []
    for getter in ("getEdgeSource", "getEdgeTarget"):
        method = _method("org.jgrapht.Graph", getter, "java.lang.Object").bindTo(graph)
        spots = graph.edgeSet().stream().map(_as_function("Function", method))
        ends.append(by_id[np.searchsorted(ids, _numbers(spots, "ID"), sorter=by_id)])
    return np.array(ends)


def _numbers(spots: Any, getter: str, *keys: str) -> Floats:
    """One number from each spot of a stream. The loop stays in Java: a call from Python is slow."""
    method = _method(f"{_PACKAGE}.Spot", getter, *["java.lang.String"] * len(keys))
    method = _java("java.lang.invoke.MethodHandles").insertArguments(method, 1, *keys)
    return np.array(spots.mapToDouble(_as_function("ToDoubleFunction", method)).toArray(), float)


def _method(owner: str, name: str, *argument_types: str) -> Any:
    method = _java(owner).class_.getMethod(name, *(_java(t).class_ for t in argument_types))
    return _java("java.lang.invoke.MethodHandles").publicLookup().unreflect(method)


def _as_function(interface: str, method: Any) -> Any:
    proxies = _java("java.lang.invoke.MethodHandleProxies")
    return proxies.asInterfaceInstance(_java(f"java.util.function.{interface}").class_, method)
