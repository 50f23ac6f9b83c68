import pytest

from sptclass.errors import SettingsError
from sptclass.settings import Settings
from tests.paths import FIXTURES

CHANGED = Settings().with_options(pixel_size=0.16, refine=False, length=50, rois='C:\\µ "1".zip')


def from_text(tmp_path, text):
    (tmp_path / "settings.toml").write_text(text, "utf-8")
    return Settings.from_file(tmp_path / "settings.toml")


def test_settings_survive_their_file(tmp_path):
    assert from_text(tmp_path, CHANGED.to_toml()) == CHANGED


def test_a_file_of_format_1_opens():
    assert Settings.from_file(FIXTURES / "settings_format_1.toml") == CHANGED


def test_a_file_as_typed_gives_the_same(tmp_path):
    typed = "\ufeff# mine\r\n\r\nPixel-Size = 0.16\r\n[Motion]\r\nLENGTH = 50\r\nthreshold = 7\r\n"
    typed += "engine = 'AUTO'\r\nmodel = 'Default'"
    expected = Settings().with_options(pixel_size_um=0.16, length=50, threshold=7.0)
    assert from_text(tmp_path, typed) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pixel_size = 0,16", "line 1"),
        ("pixel_size = '0.16'", "--pixel-size must be a number"),
        ("lenght = 50", "no setting 'lenght'"),
        ("refine = 'no'", "--refine"),
        ("model = 3", "--model"),
        ("length = 50\n[motion]\nLength = 60", "twice"),
        ("", "no settings"),
        ("format_version = 2", "upgrade"),
    ],
)
def test_a_wrong_file_is_refused_with_its_name_and_the_cause(tmp_path, text, cause):
    with pytest.raises(SettingsError, match=rf"settings\.toml: .*{cause}"):
        from_text(tmp_path, text)


@pytest.mark.parametrize(("length", "fewest"), [(100, 90), (35, 32), (20, 20)])
def test_the_least_length_is_nine_tenths_by_default(length, fewest):
    assert Settings().with_options(length=length).motion.fewest_points == fewest
