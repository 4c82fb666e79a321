import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests import wine

wine.prepare()

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

DATA = Path(os.environ.get("GNN_EXPLORER_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(autouse=True, scope="session")
def no_progress_lines():
    """A command reports its progress by the clock, so on a busy machine a test would find more on standard error."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("explorer.cli.program._PROGRESS_SECONDS", float("inf"))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which the repository does not hold."""
    if not DATA.is_dir():
        pytest.skip("the public data sets are absent; set GNN_EXPLORER_DATA to their folder")
    return DATA
