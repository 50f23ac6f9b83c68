"""The planes of one TIFF file: where they are, whether all are there, and reading one."""

import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from tifffile import TiffFile, TiffFileError, TiffFrame, TiffPage

from sptclass.data import Pixels
from sptclass.errors import InputError
from sptclass.io.damage import cut_short, reading
from sptclass.io.limits import check_frame_size, check_plane_count
from sptclass.io.movies.stack import fill_from_file

Segments = tuple[Sequence[int], Sequence[int]]  # the offsets and byte counts of strips or tiles
_DESCRIPTION = 270
_LAYOUT_TAGS = (256, 257, 258, 259, 277, 339)  # size, bits, compression, samples, number type


class TiffPages:
    """Holds no open file, so any thread may read, and a set may have thousands of files."""

    def __init__(self, tiff: TiffFile, declared: int = 0, first: int = 0, stop: int = 0) -> None:
        """Locate the pages from `first` to `stop` or the end. A header promises `declared`."""
        self.path, self.first = Path(tiff.filehandle.path), first
        self._key = tiff.pages.get(first).aspage()
        self.frame_shape = (self._key.imagelength, self._key.imagewidth)
        check_frame_size(self.path, *self.frame_shape)
        check_plane_count(self.path, declared)
        self._stored_type = np.dtype(self._key.dtype).newbyteorder(tiff.byteorder)
        self._is_raw = self._key.is_contiguous and self._key.predictor == self._key.fillorder == 1
        self._decode = None if self._is_raw else self._key.decode
        self._file_size = tiff.filehandle.size
        if not first and self._is_one_block(tiff, declared, stop):
            self._segments, self.is_whole = self._block_segments(declared)
        else:
            self._segments, self.is_whole = self._page_segments(tiff, first, stop)
        # OME's description comes last. Without it, channels would be taken for time points.
        entries = _directory(tiff, self._key.offset)
        if not entries or (_DESCRIPTION in entries.values and _DESCRIPTION not in self._key.tags):
            self.is_whole = False

    @classmethod
    def of_file(cls, path: Path, first: int = 0, stop: int = 0) -> Self:
        with reading(path), TiffFile(path) as tiff:
            return cls(tiff, 0, first, stop)

    def __len__(self) -> int:
        return len(self._segments)

    def check_whole(self, expected_frames: int = 0, planes_per_frame: int = 1) -> None:
        if not self.is_whole:
            found = len(self) // planes_per_frame
            raise cut_short(self.path, found, expected_frames if expected_frames > found else None)

    def read(self, index: int) -> Pixels:
        """A plane of (height, width), with any colours last."""
        offsets, counts = self._segments[index]
        if self._is_raw and _adjoin(offsets, counts):
            plane = np.empty(self._key.shaped, self._stored_type)
            fill_from_file(plane, self.path, offsets[0])
        else:
            plane = self._assemble(list(self._pieces(offsets, counts)))
        colours_last = np.moveaxis(plane, 0, -1) if len(plane) > 1 else plane
        pixels = colours_last.reshape(*self.frame_shape, -1)
        return pixels[..., 0] if pixels.shape[2] == 1 else pixels

    def _pieces(self, offsets: Sequence[int], counts: Sequence[int]) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            for offset, count in zip(offsets, counts, strict=True):
                file.seek(offset)
                yield file.read(count)

    def _assemble(self, pieces: list[bytes]) -> Pixels:
        key = self._key
        if self._decode is None:
            return np.frombuffer(bytearray().join(pieces), self._stored_type).reshape(key.shaped)
        if len(pieces) != np.prod(key.chunked) or not all(pieces):
            raise ValueError("part of it was never written")
        plane = np.empty(key.shaped, key.dtype)
        for index, piece in enumerate(pieces):
            part, (sample, _, top, left, _), _ = self._decode(
                piece, index, jpegtables=key.jpegtables
            )
            assert part is not None
            target = plane[sample, :, top : top + part.shape[1], left : left + part.shape[2]]
            target[...] = part[:, : target.shape[1], : target.shape[2]]
        return plane

    def _is_one_block(self, tiff: TiffFile, declared: int, stop: int) -> bool:
        """Whether the planes follow the first without a break, as ImageJ and MetaMorph write.

        Their directory entries then come last, or, past 4 GB, are left out.
        """
        if not self._is_raw or declared < 2:
            return False
        end = self._key.dataoffsets[0] + declared * self._key.nbytes
        entries = _directory(tiff, self._key.offset)
        second = entries.next_offset if entries else 0
        in_block = any(self._key.dataoffsets[0] < at < end for at in (self._key.offset, second))
        if in_block or (stop or len(tiff.pages)) > declared:
            return False
        if not second or not _directory(tiff, second):
            return True
        with suppress(TiffFileError):
            frame = TiffFrame(tiff, 1, offset=second, keyframe=self._key)
            return frame.dataoffsets[0] == self._key.dataoffsets[0] + self._key.nbytes
        return False

    def _block_segments(self, declared: int) -> tuple[list[Segments], bool]:
        start, size = self._key.dataoffsets[0], self._key.nbytes
        found = min(declared, (self._file_size - start) // size)
        return [((start + n * size,), (size,)) for n in range(found)], found == declared

    def _page_segments(self, tiff: TiffFile, first: int, stop: int) -> tuple[list[Segments], bool]:
        segments: list[Segments] = []
        offset, seen, key_layout = self._key.offset, set[int](), None
        while offset and (not stop or len(seen) < stop - first):
            entries = _directory(tiff, offset)
            if entries is None or offset in seen:
                return segments, False
            seen.add(offset)
            layout = [entries.values.get(tag) for tag in _LAYOUT_TAGS]
            key_layout = key_layout or layout
            try:
                found = self._locate(tiff, offset, len(seen) - 1, is_like_key=layout == key_layout)
            except (TiffFileError, struct.error):
                return segments, False
            if found and max(map(sum, zip(*found, strict=True)), default=inf) > self._file_size:
                return segments, False
            segments += [found] if found else []
            offset = entries.next_offset
        return segments, True

    def _locate(
        self, tiff: TiffFile, offset: int, index: int, is_like_key: bool
    ) -> Segments | None:
        """Where a page's pixels are; None for a thumbnail."""
        if not index:
            return self._key.dataoffsets, self._key.databytecounts
        if is_like_key:  # a frame parses several times as fast as a page
            frame = TiffFrame(tiff, index, offset=offset, keyframe=self._key)
            return frame.dataoffsets, frame.databytecounts
        tiff.filehandle.seek(offset)
        page = TiffPage(tiff, index)
        if page.hash == self._key.hash:
            return page.dataoffsets, page.databytecounts
        if page.is_reduced:
            return None
        problem = (
            f"Its pages differ: page {index + 1} is {page.shape} {page.dtype}, and the first is "
            f"{self._key.shape} {self._key.dtype}, or they are stored in different ways."
        )
        raise InputError(self.path, problem, "Save the movie alone as a stack, from Fiji.")


class _Directory(NamedTuple):
    values: dict[int, bytes]  # by tag, not decoded
    next_offset: int


def _directory(tiff: TiffFile, offset: int) -> _Directory | None:
    """A page's raw entries, or None if the file ends within them.

    tifffile only logs a broken chain of pages, and so gives a shorter movie.
    """
    form, file = tiff.tiff, tiff.filehandle
    if offset + form.tagnosize > file.size:
        return None
    file.seek(offset)
    (n_tags,) = struct.unpack(form.tagnoformat, file.read(form.tagnosize))
    size = n_tags * form.tagsize
    if not n_tags or offset + form.tagnosize + size + form.offsetsize > file.size:
        return None
    entries = struct.iter_unpack(form.tagheaderformat, file.read(size))
    values = {tag: value for tag, _, _, value in entries}
    return _Directory(values, *struct.unpack(form.offsetformat, file.read(form.offsetsize)))


def _adjoin(offsets: Sequence[int], counts: Sequence[int]) -> bool:
    return offsets[0] > 0 and offsets[-1] - offsets[0] == sum(counts[:-1])
