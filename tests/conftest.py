import matplotlib
import pytest
from hypothesis import settings

from gradekit.grading.sandbox import confining

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture(scope="session")
def confinable():
    if obstacle := confining.obstacle():
        pytest.skip(f"no confinement: {obstacle}")
