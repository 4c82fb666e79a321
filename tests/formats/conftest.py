import pytest

from explorer.formats import ReadOptions, read_graph


@pytest.fixture
def read(tmp_path):
    """Saves text or bytes under a name, and reads the file."""

    def read_file(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_graph(path, ReadOptions(**options))

    return read_file
