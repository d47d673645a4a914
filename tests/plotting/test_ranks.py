import matplotlib
import pandas as pd
import pytest
from matplotlib import pyplot

from permclust import plotting

RANKS = pd.Series({"d": 4.9, "_a $\\nonsense$": 1.2, "c": 2.8, "b": 2.0, "e": 4.1})


@pytest.mark.parametrize(
    ("difference", "groups"), [(0.1, []), (1, [(1.2, 2), (2, 2.8), (4.1, 4.9)]), (9, [(1.2, 4.9)])]
)
def test_bars_join_the_largest_groups_within_the_difference(ax, difference, groups):
    plotting.critical_difference(RANKS, difference, ax=ax)
    bars = [tuple(bar[:, 0]) for bar in ax.collections[0].get_segments()]
    assert bars == [pytest.approx(group, abs=0.05) for group in groups]
    assert ax.texts[0].get_text() == "_a $\\nonsense$  1.20"


def test_without_axes_a_new_figure_is_made():
    matplotlib.use("agg")
    figure = plotting.critical_difference(RANKS, 1).figure
    assert figure is pyplot.gcf()
    pyplot.close(figure)


def test_refuses_a_single_method():
    with pytest.raises(ValueError, match="two methods"):
        plotting.critical_difference(RANKS[:1], 1)
