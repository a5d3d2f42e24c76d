import shutil

import pytest
from hypothesis import settings

import boxaudit
import dashboard  # noqa: F401 - for its limit on BLAS threads: tests run side by side
from tests.servers import DEMO, ROOT, Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_data_directory(tmp_path_factory, monkeypatch):
    """Default workspaces go to a scratch folder, not among the user's."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(autouse=True)
def no_backbone(monkeypatch):
    """Only the tests of the backbone pay for it: they remove this variable."""
    monkeypatch.setenv("BOXAUDIT_BACKBONE", "off")


@pytest.fixture
def start():
    """`start("teach", file)` runs any command that serves, until the test ends."""
    servers = []

    def start(*arguments, env=None):
        servers.append(Server(*arguments, env=env))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def workspace(tmp_path):
    return tmp_path / "workspace"


@pytest.fixture
def serve(start, workspace):
    """`serve(data, *options)` runs gunicorn on the `workspace` fixture, and does not index."""

    def serve(data=DEMO, *options, env=None):
        return start("serve", data, "--workspace", workspace, "--no-index", *options, env=env)

    return serve


@pytest.fixture(scope="session")
def demo_index(tmp_path_factory):
    """A workspace of the demo with classical features and no decisions."""
    folder = tmp_path_factory.mktemp("indexed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BOXAUDIT_BACKBONE", "off")
        boxaudit.open(DEMO, workspace=folder).index()
    return folder


@pytest.fixture
def indexed(demo_index, workspace):
    """Makes the `workspace` fixture an indexed one of the demo."""
    return shutil.copytree(demo_index, workspace)
