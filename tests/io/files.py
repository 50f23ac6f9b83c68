"""Small files in the formats that no library writes, and short ways to read any input."""

import json
import struct
from dataclasses import replace

import numpy as np
import pytest
from pylibCZIrw.czi import create_czi

from sptclass.errors import InputError
from sptclass.io import list_fields
from sptclass.settings import InputSettings


def noise(*shape, dtype="uint16", seed=0):
    return np.random.default_rng(seed).integers(1, 250, shape).astype(dtype)


def fields(path, **options):
    return list_fields(path, InputSettings(**options))


def read_movie(path, field=0, **options):
    """The movie, and all its frames."""
    with fields(path, **options)[field].open() as movie:
        frames = np.array([movie.read_frame(n) for n in range(movie.n_frames)])
    return replace(movie, read_frame=frames.__getitem__), frames


def read_tracks(path, **options):
    with fields(path, **options)[0].open() as tracks:
        return tracks


def refusal(path, **options):
    """The message with which an input is refused, less its path."""
    with pytest.raises(InputError) as caught, fields(path, **options)[0].open() as content:
        for frame in range(getattr(content, "n_frames", 0)):
            content.read_frame(frame)
    return f"{caught.value.problem} {caught.value.remedy}"


def told(content):
    return " ".join(content.warnings)


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def cut(path, share):
    return written(path, path.read_bytes()[: int(path.stat().st_size * share)])


def _directory(frame, data_at, extra, next_at):
    height, width = frame.shape
    numbers = {256: width, 257: height, 258: 16, 259: 1, 262: 1, 273: data_at, 277: 1}
    numbers |= {278: height, 279: frame.nbytes}
    tags = [(tag, 4, 1, value) for tag, value in numbers.items()] + extra
    entries = b"".join(struct.pack("<HHII", *tag) for tag in sorted(tags))
    return struct.pack("<H", len(tags)) + entries + struct.pack("<I", next_at)


def write_stk(path, frames, interval_ms=50, pixel_um=(16, 100), description=b"Exposure: 30 ms"):
    """MetaMorph: one directory, after all planes, with a time stamp a plane."""
    start = 8 + frames.nbytes
    stamps = b"".join(
        struct.pack("<6I", 0, 1, 2460000, n * interval_ms, 2460000, 0) for n in range(len(frames))
    )
    values = struct.pack("<3I", *pixel_um, 3) + b"um\0\0"
    at = start + len(stamps)
    settings = struct.pack("<8I", 3, 1, 4, at, 5, at, 6, at + 8)
    text = (description + b"\0") * len(frames)
    text_at = at + len(values) + len(settings)
    extra = [(270, 2, len(text), text_at), (33628, 4, 4, at + len(values))]
    extra.append((33629, 5, len(frames), start))
    body = frames.tobytes() + stamps + values + settings + text
    header = b"II*\0" + struct.pack("<I", 8 + len(body))
    return written(path, header + body + _directory(frames[0], 8, extra, 0))


def write_micromanager(path, planes, summary, indexed=True):
    """`planes` maps (channel, slice, frame, position) to pixels. Frames are 40 ms apart."""
    summary = json.dumps({"MicroManagerVersion": "2.0", "Prefix": "run", **summary}).encode()
    body, index = bytearray(40) + summary, b""
    for number, (place, pixels) in enumerate(planes.items(), start=1):
        keys = ("ChannelIndex", "SliceIndex", "FrameIndex", "PositionIndex")
        record = dict(zip(keys, place, strict=True))
        record |= {"ElapsedTime-ms": 40 * place[2], "Exposure-ms": 25, "PixelSizeUm": 0.107}
        text, data_at = json.dumps(record).encode() + b"\0", len(body) + 126
        end = data_at + pixels.nbytes + len(text)
        index += struct.pack("<5I", *place, len(body))
        extra = [(51123, 2, len(text), data_at + pixels.nbytes)]
        body += _directory(pixels, data_at, extra, end if number < len(planes) else 0)
        body += pixels.tobytes() + text
    marks = (54773648, len(body) if indexed else 0, 483765892, 0, 99384722, 0, 2355492)
    body[:40] = b"II*\0" + struct.pack("<9I", 40 + len(summary), *marks, len(summary))
    return written(path, bytes(body) + struct.pack("<II", 3453623, len(planes)) + index)


def write_czi(path, planes, compression=None):
    """`planes` maps (scene, time, channel) to pixels."""
    with create_czi(str(path), compression_options=compression) as czi:
        for (scene, t, c), pixels in planes.items():
            czi.write(pixels, (1000 * scene, 0), {"T": t, "C": c, "Z": 0}, scene=scene)
        czi.write_metadata(scale_x=1e-7, scale_y=1e-7)
    return path


def _lif_image(name, frames, n_planned):
    n_stored, height, width = frames.shape
    axes = [(1, width, 1e-7, "m", 2), (2, height, 1e-7, "m", 2 * width)]
    axes += [(4, n_planned, 0.05, "s", frames[0].nbytes)] if n_planned > 1 else []
    dimensions = "".join(
        f'<DimensionDescription DimID="{axis}" NumberOfElements="{n}" Origin="0" '
        f'Length="{(n - 1) * step}" Unit="{unit}" BitInc="0" BytesInc="{stride}"/>'
        for axis, n, step, unit, stride in axes
    )
    stamps = " ".join(f"{132 * 10**15 + n * 500_000:x}" for n in range(n_stored) if frames[n].any())
    return (
        f'<Element Name="{name}" UniqueID="{name}"><Data><Image><ImageDescription><Channels>'
        '<ChannelDescription DataType="0" ChannelTag="0" Resolution="16" NameOfMeasuredQuantity="" '
        'Min="0" Max="65535" Unit="" LUTName="Gray" IsLUTInverted="0" BytesInc="0" BitInc="0"/>'
        f"</Channels><Dimensions>{dimensions}</Dimensions></ImageDescription>"
        f"<TimeStampList>{stamps}</TimeStampList></Image></Data>"
        f'<Memory Size="{frames.nbytes}" MemoryBlockID="MemBlock_{name}"/><Children/></Element>'
    )


def write_lif(path, images, n_planned=None):
    """`images` maps names to frames of 0.1 µm pixels, 50 ms apart."""
    elements = "".join(_lif_image(n, f, n_planned or len(f)) for n, f in images.items())
    xml = (
        '<LMSDataContainerHeader Version="2"><Element Name="project"><Data><Experiment/></Data>'
        f"<Children>{elements}</Children></Element></LMSDataContainerHeader>"
    )
    parts = [struct.pack("<IIBI", 0x70, 2 * len(xml) + 5, 0x2A, len(xml)), xml.encode("utf-16-le")]
    for name, frames in images.items():
        block = f"MemBlock_{name}"
        parts.append(struct.pack("<IIBQBI", 0x70, 0, 0x2A, frames.nbytes, 0x2A, len(block)))
        parts += [block.encode("utf-16-le"), frames.tobytes()]
    return written(path, b"".join(parts))


def _nikon_value(name, value):
    """Nikon's tagged binary encoding."""
    kind = {bool: 1, int: 3, float: 6, str: 8, dict: 11}[type(value)]
    head = bytes((kind, len(name) + 1)) + f"{name}\0".encode("utf-16-le")
    if isinstance(value, dict):
        items = b"".join(_nikon_value(*item) for item in value.items())
        size = struct.pack("<IQ", len(value), len(head) + 12 + len(items))
        return head + size + items + bytes(8 * len(value))
    if isinstance(value, str):
        return head + f"{value}\0".encode("utf-16-le")
    return head + struct.pack({1: "<?", 3: "<I", 6: "<d"}[kind], value)


def _nikon_headers(n_frames, height, width, period_ms):
    attributes = {"uiWidth": width, "uiWidthBytes": 2 * width, "uiHeight": height, "uiComp": 1}
    attributes |= {"uiBpcInMemory": 16, "uiBpcSignificant": 16, "uiSequenceCount": n_frames}
    attributes |= {"uiTileWidth": width, "uiTileHeight": height, "eCompression": 2}
    attributes |= {"dCompressionParam": 0.0, "ePixelType": 1, "uiVirtualComponents": 1}
    loop = {"uiCount": n_frames, "dStart": 0.0, "dPeriod": period_ms, "dDuration": 0.0}
    loop |= {"dMinPeriodDiff": 0.0, "dMaxPeriodDiff": 0.0, "dAvgPeriodDiff": 0.0}
    plane = {"uiCompCount": 1, "uiSampleIndex": 0, "sDescription": "TIRF", "uiModalityMask": 1}
    plane["pFluorescentProbe"] = {"m_sName": "GFP"}
    planes = {"uiCount": 1, "uiCompCount": 1, "sPlaneNew": {"a0": plane}}
    picture = {"dCalibration": 0.16, "dAspect": 1.0, "bCalibrated": True, "sPicturePlanes": planes}
    return {
        "ImageAttributesLV!": _nikon_value("SLxImageAttributes", attributes),
        "ImageMetadataLV!": _nikon_value("SLxExperiment", {"eType": 1, "uLoopPars": loop}),
        "ImageMetadataSeqLV|0!": _nikon_value("SLxPictureMetadata", picture),
        "ImageTextInfoLV!": _nikon_value("SLxImageTextInfo", {"TextInfoItem_6": "Exposure: 20 ms"}),
    }


def write_nd2(path, frames, times_ms, period_ms=0.0, absent=()):
    def chunk(name, data):
        name = name.ljust(4072, "\0") if name.startswith("ImageDataSeq") else name
        return struct.pack("<IIQ", 0x0ABECEDA, len(name), len(data)) + name.encode() + data

    chunks = {
        f"ImageDataSeq|{n}!": struct.pack("<d", times_ms[n]) + frame.tobytes()
        for n, frame in enumerate(frames)
        if n not in absent
    }
    chunks["CustomData|AcqTimesCache!"] = np.asarray(times_ms, "<f8").tobytes()
    chunks |= _nikon_headers(*frames.shape, period_ms)
    with path.open("wb") as file:
        file.write(chunk("ND2 FILE SIGNATURE CHUNK NAME01!", b"Ver3.0".ljust(64, b"\0")))
        index = b""
        for name, data in chunks.items():
            index += name.encode() + struct.pack("<QQ", file.tell(), len(data))
            file.write(chunk(name, data))
        index += b"ND2 CHUNK MAP SIGNATURE 0000001!" + struct.pack("<Q", file.tell())
        file.write(chunk("ND2 FILEMAP SIGNATURE NAME 0001!", index))
    return path


def trackmate_xml(spots, tracks, kept=None, units=("micron", "sec"), image=""):
    """`spots` maps ids to (frame, x, y), and `tracks` ids to their edges. Frames last 0.05."""
    spot_text = "".join(
        f'<Spot ID="{n}" FRAME="{t}" POSITION_T="{t * 0.05}" POSITION_X="{x}" POSITION_Y="{y}"/>'
        for n, (t, x, y) in spots.items()
    )
    track_text = "".join(
        f'<Track TRACK_ID="{n}">'
        + "".join(f'<Edge SPOT_SOURCE_ID="{a}" SPOT_TARGET_ID="{b}"/>' for a, b in edges)
        + "</Track>"
        for n, edges in tracks.items()
    )
    kept_text = "".join(f'<TrackID TRACK_ID="{n}"/>' for n in kept or ())
    return (
        f'<TrackMate><Model spatialunits="{units[0]}" timeunits="{units[1]}">'
        f"<AllSpots><SpotsInFrame>{spot_text}</SpotsInFrame></AllSpots>"
        f"<AllTracks>{track_text}</AllTracks>"
        + ("" if kept is None else f"<FilteredTracks>{kept_text}</FilteredTracks>")
        + f"</Model>{image and f'<Settings><ImageData {image}/></Settings>'}</TrackMate>"
    )
