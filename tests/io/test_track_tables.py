import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sptclass.data import UNLINKED
from sptclass.errors import InputError, SettingsError
from sptclass.io import read_table, tracks_from_table
from sptclass.settings import InputSettings
from tests.io.files import read_tracks, refusal, told, written

HEADER = "track_id,frame,x_um,y_um"
POINTS = [
    (track, frame, track + frame / 8, 2.5 - frame) for track in (3, 20) for frame in (1, 2, 4)
]
ROWS = [",".join(map(str, point)) for point in POINTS]
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"
TRACKMATE = "LABEL,ID,TRACK_ID,POSITION_X,POSITION_Y,POSITION_T,FRAME"


@pytest.fixture
def save(tmp_path):
    return lambda text: written(tmp_path / "Spuren ü 軌跡.csv", text)


def points(tracks):
    return list(tracks.spots[["track_id", "frame", "x", "y"]].itertuples(index=False, name=None))


def table(header, row):
    """POINTS under another header; `row` is a template of n, f, x, y and t."""
    rows = (row.format(n=n, f=f, x=x, y=y, t=f * 0.05) for n, f, x, y in POINTS)
    return "\n".join([header, *rows])


AS_SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": table(HEADER, '{n},{f},"{x}","{y}"').replace(".", ","),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": 'Cell 3, 5" dish; 2024\n\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "empty columns": "\n".join(f",{line},," for line in CLEAN.split()),
    "footer": CLEAN + "\nExported by hand\n",
    "totals": CLEAN + "Total,14,70.75,1\n",
    "labels like totals": table("group," + HEADER, "max,{n},{f},{x},{y}"),
    "bounding boxes": table("track,frame,x_min,x_um,y_um", "{n},{f},0,{x},{y}"),
    "letter case": CLEAN.replace(HEADER, "Track ID,FRAME,X (µm),Y [um]"),
    "Windows-1252": CLEAN.replace("_um", " (µm)").encode("cp1252"),
    "shuffled": "\n".join([HEADER, *random.Random(1).sample(ROWS, 6)]),
    "floats": table(HEADER, "{n}.0,{f}.0,{x},{y}"),
    "row of units": table("track,frame,x,y\n,,um,um", "{n},{f},{x},{y}"),
    "other order": table("y_um,note,frame,x_um,track_id", "{y},a b,{f},{x},{n}"),
    "time for frame": table("track,time (s),x_um,y_um", "{n},{t},{x},{y}"),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_table_as_people_save_it_reads_as_the_clean_one(save, form):
    tracks = read_tracks(save(AS_SAVED[form]))
    assert (points(tracks), tracks.unit, tracks.warnings) == (POINTS, "um", ())
    assert tracks.spots.dtypes.tolist() == ["int64", "int64", float, float, float]


@pytest.mark.parametrize("title", ["Cell 3\n", '"Cell 3\n'])
def test_a_long_row_far_down_is_named(save, title):
    long = title + CLEAN + "".join(f"30,{frame},1,1\n" for frame in range(400))
    assert "line 409, saw 5" in refusal(save(long + "31,0,1,1,1\n"))


def test_a_large_untidy_table_reads_as_the_clean_one(save):
    """Large enough for pandas to parse it in pieces."""
    rows = [f"{n // 100};{n % 100};{n},5;-0,25;Zelle µ" for n in range(250_000)]
    rows.insert(200_000, "")
    text = "\r\n".join(["Title", "track;frame;x (µm);y (µm);note", *rows, "The end"])
    spots = read_tracks(save(text.encode("cp1252"))).spots
    np.testing.assert_array_equal(spots.x, np.arange(250_000) + 0.5)


def test_a_workbook_reads_as_the_clean_one(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        pd.DataFrame({"About": ["nothing"]}).to_excel(book, sheet_name="Notes")
        for name in ("Cell 1", "Cell 2"):
            frame = pd.DataFrame(POINTS, columns=HEADER.split(","))
            frame.to_excel(book, sheet_name=name, startrow=2, startcol=1, index=False)
    tracks = read_tracks(path)
    assert points(tracks) == POINTS
    assert "not 'Cell 2'" in told(tracks)


@pytest.mark.parametrize(
    ("name", "header", "row", "unit", "shift", "interval"),
    [
        ("trackpy", ",y,x,mass,frame,particle", "0,{y},{x},9,{f},{n}.0", "px", 0, None),
        ("quot and saspt", "y,x,frame,trajectory", "{y},{x},{f},{n}", "px", 0, None),
        ("Spot-On", ",frame,t,trajectory,x,y", "0,{f},{t},{n},{x},{y}", "um", 0, 0.05),
        (
            "MOSAIC",
            " ,Trajectory,Frame,x,y,z,m0,NPscore",
            "1,{n},{f},{x},{y},0,1,3.4e38",
            "px",
            -0.5,
            None,
        ),
        (
            "swift",
            "id,frame,x [um],y [um],dt,id,seg.id,track.id",
            "1,{f},{x},{y},1,2,0,{n}",
            "um",
            0,
            None,
        ),
        ("TrackMate CSV", TRACKMATE, "a,1,{n},{x},{y},{t},{f}", "unknown", 0, None),
        (
            "TrackMate CSV",
            f"{TRACKMATE}\nLabel,Spot ID,Track ID,X,Y,T,Frame\n,,,(micron),(micron),(sec),",
            "a,1,{n},{x},{y},{t},{f}",
            "um",
            0,
            0.05,
        ),
        (
            "Imaris",
            "\nPosition\n ==== \nPosition X,Position Y,Unit,Collection,Time,TrackID,ID,",
            "{x},{y},µm,Position,{f},{n},7,",
            "um",
            0,
            None,
        ),
    ],
)
def test_each_trackers_conventions(save, name, header, row, unit, shift, interval):
    tracks = read_tracks(save(table(header, row)))
    assert points(tracks) == [(n, f, x + shift, y + shift) for n, f, x, y in POINTS]
    assert (tracks.chosen["track_format"].value, tracks.unit) == (name, unit)
    assert tracks.calibration.frame_interval_s == interval


def test_a_unit_is_never_guessed_and_the_option_supplies_it(save):
    path = save(CLEAN.replace("_um", ""))
    assert read_tracks(path).unit == "unknown"
    assert "--unit" in told(read_tracks(path))
    assert read_tracks(path, unit="nm").spots.x[0] == pytest.approx(0.003125)
    stated = read_tracks(save(CLEAN), unit="px")
    assert stated.unit == "um"
    assert "not applied" in told(stated)


def test_the_option_names_columns_by_title_or_number(save):
    path = save(CLEAN.replace(HEADER, "Mol,Image,Left,Top"))
    assert "Mol, Image, Left, Top" in refusal(path)
    assert points(read_tracks(path, columns="track=mol, frame=Image,x=Left,y=Top")) == POINTS
    assert "no column 'Mole'" in refusal(path, columns="track=Mole,frame=Image,x=Left,y=Top")
    assert points(read_tracks(save("\n".join(ROWS)), columns="track=1,frame=2,x=3,y=4")) == POINTS
    with pytest.raises(SettingsError, match="colour"):
        read_tracks(path, columns="colour=Mol")


@pytest.mark.parametrize("nothing", ["", "NaN", "inf", "NA"])
def test_positions_that_are_not_finite_become_gaps(save, nothing):
    tracks = read_tracks(save(CLEAN + f"3,3,{nothing},1\n"))
    assert points(tracks) == POINTS
    assert "no position" in told(tracks)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "20,2,9,9\n", "Track 20 has more than one point in frame 2"),
        (CLEAN + "20,5,1.2.3,9\n", "Row 8 has '1.2.3' for 'x_um'"),
        (CLEAN + "20,,1,9\n", "Row 8 has a position but no frame"),
        (CLEAN + "20,5.5,1,9\n", "5.5"),
        (CLEAN + "20,-1,1,9\n", "-1"),
        (CLEAN + "20,1700000000,1,9\n", "limit is 10,000,000"),
        (CLEAN + CLEAN, "Row 8 repeats the header"),
        (CLEAN.replace(".", ","), "decimal mark"),
        (AS_SAVED["semicolons and decimal commas"] + "20;5;1.234;9\n", "'1.234'"),
        (CLEAN.replace("y_um", "y_nm"), "different units"),
        (CLEAN.replace("_um", " (ell)"), "'ell'"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (HEADER, "no tracks"),
        (table(HEADER, "{n},{f},{x},"), "both x and y"),
        (table("track,frame,x (raw),y,x (fit)", "{n},{f},{x},{y},0"), "could both be"),
        (b"PK\3\4\0", "damaged"),
        (table("track,frame,x,y,x", "{n},{f},{x},{y},0"), "--columns x=3"),
        ("TRACK_ID,NUMBER_SPOTS,TRACK_DURATION\n1,20,3.5\n", "summary of tracks"),
        ("id,frame,x,y\n1,0,1,1\n2,1,1,1\n", "no track column"),
        ("track,t,x,y\n1,0,1,1\n1,1,1,1\n1,2,1,1\n1,4.5,1,1\n", "not evenly spaced"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(save, text, cause):
    assert cause in refusal(save(text))


def test_trackmate_rows_that_are_unlinked_or_branched(save):
    extra = "\na,1,None,1,1,0,0\na,1,,2,2,0,0\na,1,20,9,9,0.1,2"
    tracks = read_tracks(save(table(TRACKMATE, "a,1,{n},{x},{y},{t},{f}") + extra))
    assert tracks.spots.track_id.value_counts().to_dict() == {UNLINKED: 6, 3: 3}
    assert "Track 20 has more than one point in frame 2" in told(tracks)


def test_ids_are_kept_only_if_they_are_whole_numbers(save):
    def ids(template):
        return read_tracks(save(table(HEADER, template + ",{f},{x},{y}"))).spots.track_id.tolist()

    assert ids("10000000{n}")[::3] == [100000003, 1000000020]
    assert ids("Track_{n}") == ids("{n}.5") == ids("-{n}") == [0, 0, 0, 1, 1, 1]


def test_thousands_marks_are_read_where_they_can_be_nothing_else(save):
    rows = 'track,frame,x,y\n1,1 000,"1,234.5",0.5\n1,1001,2.5,0.5\n'
    assert points(read_tracks(save(rows)))[0] == (1, 1000, 1234.5, 0.5)
    assert "'1,234'" in refusal(save(rows.replace("234.5", "234")))


def test_a_unit_taken_from_common_column_names_is_told(save):
    rows = CLEAN.replace(HEADER, "trajectory,frame,x,y")
    assert "read in its unit, px" in told(read_tracks(save(rows)))
    assert read_tracks(save(rows), unit="um").warnings == ()


def test_3d_tracks_say_so(save):
    assert "3D" in told(read_tracks(save(table(HEADER + ",z_um", "{n},{f},{x},{y},{f}"))))
    assert not read_tracks(save(table(HEADER + ",z_um", "{n},{f},{x},{y},0"))).warnings


def test_icy_blocks_with_a_virtual_detection(save):
    block = "track #,{},,,,,\n,,t,x,y,z,virtual\n,,0,1,2,0,0\n,,1,2,3,0,1\n,,2,3,4,0,0\n\n"
    tracks = read_tracks(save("\n" + block.format(4) + block.format(7)))
    assert points(tracks) == [(4, 0, 1, 2), (4, 2, 3, 4), (7, 0, 1, 2), (7, 2, 3, 4)]
    assert tracks.unit == "px"


@pytest.mark.parametrize("unit", [None, "px", "um"])
@pytest.mark.parametrize("pixel_size_um", [None, 0.107])
def test_our_own_spot_table_goes_back_in(save, unit, pixel_size_um):
    path = save(CLEAN.replace("_um", "") + ",0,7,7\n")
    spots = read_tracks(path, unit=unit, pixel_size_um=pixel_size_um).table()
    for again in (tracks_from_table(spots, InputSettings()), read_tracks(save(spots.to_csv()))):
        pd.testing.assert_frame_equal(again.table(), spots)


@pytest.mark.parametrize("drop", [True, False])
def test_a_trackpy_table_with_frame_as_its_index(drop):
    frame = pd.DataFrame(POINTS, columns=["particle", "frame", "x", "y"]).set_index(
        "frame", drop=drop
    )
    before = frame.copy()
    tracks = tracks_from_table(frame, InputSettings())
    assert (points(tracks), tracks.unit) == (POINTS, "px")
    tracks.spots.loc[0, "x"] = 99
    pd.testing.assert_frame_equal(frame, before)


@given(st.sets(st.tuples(st.integers(0, 2**62), st.integers(0, 10**5)), min_size=1))
def test_rows_come_out_sorted_with_their_positions(keys):
    rows = [(track, frame, float(frame), float(track % 7)) for track, frame in keys]
    frame = pd.DataFrame(rows, columns=HEADER.split(","))
    assert points(tracks_from_table(frame, InputSettings())) == sorted(rows)


@given(st.floats(0.004, 9), st.sets(st.integers(0, 60), max_size=30))
def test_rounded_times_give_the_frames(interval, missed):
    frames = [frame for frame in range(200) if frame not in missed]
    columns = {"track": 0, "time_s": np.round(np.array(frames) * interval, 3), "x": 1.0, "y": 1.0}
    assert tracks_from_table(pd.DataFrame(columns), InputSettings()).spots.frame.tolist() == frames


def test_any_table_can_be_read_as_text(save):
    def is_header(row):
        return "file" in row

    sheet = read_table(save("Plan\nfile;dose\n\n 007 ;1,50\nNA;\n"), is_header)
    assert sheet.to_dict("index") == {
        4: {"file": "007", "dose": "1,50"},
        5: {"file": "NA", "dose": ""},
    }
    with pytest.raises(InputError, match="UTF-8"):
        read_table(save("file,dose\na,1 µM".encode("cp1252")), is_header)
