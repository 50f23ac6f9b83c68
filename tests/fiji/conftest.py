import shutil

import pytest

from sptclass.cli import execute
from sptclass.fiji.install import install
from tests.fiji.jython import linked_copy
from tests.paths import SAMPLES

AWKWARD = 'Zoë\'s "day 1" $HOME & 細胞'


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """The command's own results for the sample movie."""
    output = tmp_path_factory.mktemp("reference")
    options = ["--engine", "builtin", "--along-track"]
    assert execute(["run", str(SAMPLES / "movie.tif"), "-o", str(output), *options]) == 0
    return output / "movie"


@pytest.fixture
def movie(tmp_path):
    """The sample movie, under a path that a shell would mangle."""
    (tmp_path / AWKWARD).mkdir()
    return shutil.copy(SAMPLES / "movie.tif", tmp_path / AWKWARD / "é 1.tif")


@pytest.fixture(scope="session")
def installed_fiji(fiji, tmp_path_factory):
    folder = linked_copy(fiji, tmp_path_factory.mktemp("installed") / "Zoë's Fiji")
    install(folder)
    return folder
