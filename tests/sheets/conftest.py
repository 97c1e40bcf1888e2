import pytest

from tests.sheets.authors import Author


@pytest.fixture
def author(tmp_path, capsys):
    return Author(tmp_path, capsys)
