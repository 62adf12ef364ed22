import pytest


@pytest.fixture
def layout(tmp_path):
    """Call with a layout's text, for the path of a file that holds it."""

    def save(text, encoding="utf-8"):
        path = tmp_path / "party.yaml"
        path.write_bytes(text.encode(encoding))
        return path

    return save
