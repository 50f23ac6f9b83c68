from scipy.io import savemat
from tifffile import imwrite

from sptclass.io import find_inputs
from tests.io.files import cut, noise, written

TRACKS = "track_id,frame,x_um,y_um\n1,0,1.5,2.5\n"


def listed(folder, skip=lambda path: False):
    return [path.relative_to(folder).as_posix() for path in find_inputs(folder, skip)]


def test_inputs_are_found_among_everything_else(tmp_path):
    inputs = {
        "a/tracks2.csv": TRACKS,
        "a/tracks10.TXT": TRACKS,
        "a/unusual.csv": "Mol,Image,Left,Top\n1,0,1.5,2.5\n",
        "b/broken.czi": "?",
        "b/cut.xml": "<TrackMate><Mod",
        "b/empty.csv": "",
    }
    others = {
        "README.txt": "We took 3 movies at 37 C and 5 % CO2",
        "protocol.txt": "Dilute 1 in 1000 and wait 5 min",
        "sheet.csv": "file,condition,replicate\ncell1.tif,wt,1\n",
        "settings.toml": "",
        "a/.hidden.csv": TRACKS,
        "a/._cell1.tif": "?",
        "a/~$book.xlsx": "?",
        "a/summary.csv": "TRACK_ID,NUMBER_SPOTS,TRACK_DURATION\n1,20,3.5\n",
        "b/cell1.roi": "?",
        "b/cell1_cp_masks.tif": "?",
        "b/cell1_metadata.txt": "{}",
        "b/cell1.xml": "<?xml version='1.0'?><!-- <root> --><Experiment/>",
        "b/figure.png": "?",
        "results/spots.csv": TRACKS,
    }
    for name, text in (inputs | others).items():
        written(tmp_path / name, text)
    imwrite(tmp_path / "b" / "cell1.tif", noise(5, 8, 9))
    savemat(tmp_path / "b" / "fit.mat", {"d": 1})
    expected = [*inputs]
    expected.insert(4, "b/cell1.tif")
    assert listed(tmp_path, lambda path: path.name == "results") == expected


def test_numbered_frames_are_one_input_and_numbered_movies_are_not(tmp_path):
    for folder, shape in (("frames", (8, 9)), ("movies", (5, 8, 9))):
        (tmp_path / folder).mkdir()
        for number in range(3):
            imwrite(tmp_path / folder / f"{number}.tif", noise(*shape))
        cut(tmp_path / folder / "0.tif", 0.4)
    assert listed(tmp_path) == ["frames", "movies/0.tif", "movies/1.tif", "movies/2.tif"]
    assert listed(tmp_path / "frames") == ["."]
