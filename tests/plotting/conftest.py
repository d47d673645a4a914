import pytest
from matplotlib.figure import Figure


@pytest.fixture
def ax():
    """Axes that are rendered after the test, because matplotlib finds most faults only then."""
    figure = Figure(dpi=40)
    yield figure.subplots()
    figure.draw_without_rendering()
