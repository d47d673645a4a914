import pytest

from permclust.tables import ReadOptions, read_table


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as a file, with the options given."""

    def read(content, like=None, **options):
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ReadOptions(**options), like=like)

    return read
