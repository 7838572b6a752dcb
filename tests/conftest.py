import os

import pytest
from hypothesis import settings

from tests.studio import ROOT, Studio

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the slow tests")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        items[:] = [item for item in items if "full" not in item.keywords]
    # These take minutes each. Were they last, one worker would still be at them long after the other had ended.
    items.sort(key=lambda item: "player" not in item.fixturenames)


@pytest.fixture(autouse=True, scope="session")
def no_settings_from_outside():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "DRIVES", "LIBVIRT_URI", "CHECKPOINT_BUDGET", "LOG_JSON", "TOKEN"):
            patch.delenv(f"RECONCILE_{name}", raising=False)
        yield


@pytest.fixture
def studio(tmp_path):
    """An empty workspace, with a home that does not exist yet."""
    return Studio(tmp_path / "workspace", tmp_path / "home")


@pytest.fixture
def samples():
    """Other projects' public test files, which are not ours to ship."""
    folder = ROOT / os.environ.get("RECONCILE_SAMPLES", "../shared/samples")
    if not folder.is_dir():
        pytest.skip("there are no sample files; RECONCILE_SAMPLES names their folder")
    return folder
