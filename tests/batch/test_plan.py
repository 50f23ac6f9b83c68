import pytest

from sptclass.batch.inputs import gather
from sptclass.batch.plan import plan_jobs
from sptclass.errors import InputError
from sptclass.settings import InputSettings


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("track_id,frame,x_um,y_um\n1,0,0,0\n1,1,1,1\n", "utf-8")


def places(*paths):
    jobs = plan_jobs(gather(paths, None), InputSettings(), None)
    return [(job.name, job.input.condition, job.input.replicate) for job in jobs]


def test_folders_are_conditions_and_replicates_with_the_control_first(tmp_path):
    make(tmp_path, "agonist/d1/c10.csv", "agonist/d1/c2.csv", "WT/d1/c2.csv", "loose.csv")
    assert places(tmp_path) == [
        ("WT/d1/c2", "WT", "d1"),
        ("loose", "", ""),
        ("agonist/d1/c2", "agonist", "d1"),
        ("agonist/d1/c10", "agonist", "d1"),
    ]


def test_a_folder_for_each_acquisition_is_no_replicate(tmp_path):
    make(tmp_path, "a/cell1/t.csv", "a/cell2/t.csv", "b/cell1/t.csv")
    assert {replicate for _, _, replicate in places(tmp_path)} == {""}


def test_several_folders_are_conditions_too(tmp_path):
    make(tmp_path, "a/x.csv", "b/x.csv")
    assert places(tmp_path / "a", tmp_path / "b") == places(tmp_path)


def test_no_two_inputs_share_a_folder(tmp_path):
    make(tmp_path, "x.csv", "x.txt", "X.tsv", "x_csv.csv", "y.csv", "y/z.csv", "cells.csv.csv")
    names = [name.casefold() for name, _, _ in places(tmp_path)]
    assert len(set(names)) == 7
    assert not {"y", "cells.csv"} & set(names)


def test_files_of_one_name_keep_their_folders_and_repeats_count_once(tmp_path):
    make(tmp_path, "a/x.csv", "b/x.csv", "b/y.csv")
    given = [tmp_path / name for name in ("a/x.csv", "b/x.csv", "b/y.csv", "a/../b/y.csv")]
    assert {name for name, _, _ in places(*given)} == {"a/x", "b/x", "y"}


def test_results_and_hidden_files_are_no_inputs(finished, tmp_path):
    make(tmp_path, "x.csv", ".hidden.csv", "._x.csv")
    (tmp_path / "old results").symlink_to(finished[1])
    assert places(tmp_path) == [("x", "", "")]


def test_the_parts_of_one_movie_are_one_job(shared):
    parts = sorted((shared / "real/movies/multifile_ome").iterdir())
    assert len(places(*parts)) == 1


def test_nothing_to_analyse_is_one_message(tmp_path):
    with pytest.raises(InputError, match="no movie or track file"):
        gather([tmp_path], None)
    with pytest.raises(InputError, match="no such file"):
        gather([tmp_path / "typo.tif"], None)
