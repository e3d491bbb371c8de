import pytest

from tests.mapping.lakes import Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
