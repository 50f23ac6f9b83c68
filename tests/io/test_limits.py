"""Inputs past a limit are refused before they cost memory."""

import struct
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from tifffile import TiffFile, imwrite, tiffcomment

from sptclass.errors import InputError
from sptclass.io import read_rois, tracks_from_table
from sptclass.io.limits import MAX_SPOTS_PER_FRAME, MAX_XML_BYTES
from sptclass.settings import InputSettings
from tests.io.files import noise, written

OPEN_UNDER_A_CAP = """
import pathlib, resource, sys
import psutil, sptclass.errors, sptclass.io, sptclass.settings, tifffile
cap = psutil.Process().memory_info().vms + 200_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    try:
        with sptclass.io.list_fields(path, sptclass.settings.InputSettings())[0].open():
            print("opened")
    except sptclass.errors.InputError as error:
        print(error.problem)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a memory cap and sparse files")
def test_oversized_files_are_refused_under_a_memory_cap(tmp_path):
    imwrite(tmp_path / "1.tif", noise(5, 8, 9), metadata=None, compression="zlib")
    with TiffFile(tmp_path / "1.tif", mode="r+b") as tiff:
        for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
            tiff.pages[0].tags[tag].overwrite(60_000)
    imwrite(tmp_path / "2.tif", noise(5, 8, 9))
    tiffcomment(tmp_path / "2.tif", "ImageJ=1.54\nimages=2000000000\nframes=2000000000\n")
    with written(tmp_path / "3.xml", "<TrackMate>").open("r+b") as file:
        file.truncate(MAX_XML_BYTES + 1)
    written(tmp_path / "4.xml", '<TrackMate version="' + "7" * 20_000_000)
    command = [sys.executable, "-c", OPEN_UNDER_A_CAP, tmp_path]
    messages = subprocess.check_output(command, text=True).splitlines()
    causes = ("pixels a frame", "planes; the limit", "bytes of XML", "does not end")
    assert [cause in message for cause, message in zip(causes, messages, strict=True)] == [True] * 4


def test_too_many_spots_in_a_frame():
    crowd = pd.DataFrame({"track": np.arange(MAX_SPOTS_PER_FRAME + 1), "frame": 0, "x": 1, "y": 1})
    with pytest.raises(InputError, match="100,001 spots in one frame"):
        tracks_from_table(crowd, InputSettings())


def test_an_oversized_label_image_is_not_decoded(tmp_path):
    header = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 60_000, 60_000)
    with pytest.raises(InputError, match="the limit is"):
        read_rois(written(tmp_path / "a.png", header), None)
