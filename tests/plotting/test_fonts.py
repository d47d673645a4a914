import warnings

import matplotlib

from permclust.plotting import fonts, style

# Of the fonts that come with matplotlib, STIX has this script letter, and the default DejaVu Sans lacks it.
RARE = "\N{MATHEMATICAL SCRIPT CAPITAL A}"


def test_an_installed_font_fills_in_for_the_default(ax):
    style.title(ax, f"set {RARE}")
    style.legend(ax, [(ax.plot([0, 1])[0], f"method {RARE}")])
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # Matplotlib warns of each glyph that it lacks.
        ax.figure.draw_without_rendering()
    assert len(fonts.as_written(RARE)["fontfamily"]) == 2


def test_the_users_font_stays_where_it_will_do_or_nothing_would():
    with matplotlib.rc_context({"font.family": "serif"}):
        assert fonts.as_written("α = é \U0010fffd")["fontfamily"] == ["serif"]
