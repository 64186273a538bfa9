import pytest

from minidata.cli import main


@pytest.fixture
def command(capsys):
    """Run `minidata ...`, and return its standard output."""

    def run(*words, status=0):
        capsys.readouterr()
        found = main(list(map(str, words)))
        printed = capsys.readouterr()
        assert found == status, printed.out + printed.err
        return printed.out

    return run
