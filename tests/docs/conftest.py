import pytest

from tests.docs.reader import Reader


@pytest.fixture(scope="package")
def reader(tmp_path_factory):
    with Reader(tmp_path_factory.mktemp("manual")) as reader:
        yield reader
