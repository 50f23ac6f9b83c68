import pytest

from sptclass.cli import execute


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run `sptclass` in an empty folder, on a machine with no Fiji. Gives status and messages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sptclass.tracking.engines.usual_fijis", list)

    def run(*arguments):
        status = execute([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert printed.out == "" or {"--help", "--version"} & set(arguments)
        return status, printed.err or printed.out

    return run
