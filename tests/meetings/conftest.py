import pytest

from tests.meetings.venue import Meeting


@pytest.fixture(scope="session")
def meeting(tmp_path_factory):
    """Shared between tests, so none may decide anything on it."""
    server = Meeting(tmp_path_factory.mktemp("meeting"))
    yield server
    server.stop()
