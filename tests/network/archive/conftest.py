import pytest

from tests.network.archive.making import Shelf


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path)
