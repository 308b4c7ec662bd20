import os

# Before NumPy loads: the service runs one BLAS thread per worker, and so do the tests.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Each of these folders shares its servers, and so runs in one process. Other tests go file by file.
SHARING = ("api", "e2e")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The longest groups come first, and the quick files even out the end."""
    items.sort(key=lambda item: item.path.parent.name not in SHARING)
    for item in items:
        folder = item.path.parent.name
        item.add_marker(
            pytest.mark.xdist_group(folder if folder in SHARING else f"{folder}.{item.path.stem}")
        )
