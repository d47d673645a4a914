import pytest

from permclust.experiment.analysis.latex_text import escape


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("α=0.5", r"$\alpha$=0.5"),
        ("(μ+λ), k≤10²", r"($\mu$+$\lambda$), k$\leq$10$^2$"),
        ("Demšar, Erdo\N{COMBINING DOUBLE ACUTE ACCENT}s", r"Dem\v{s}ar, Erd\H{o}s"),
        ("遗传 GA", r"{\ifdefined\Umathchar{}遗传\else[U+9057][U+4F20]\fi} GA"),
        ("a\0b", "a{[U+0000]}b"),
        ("--fast", "-{}-fast"),
    ],
)
def test_text_that_pdftex_would_stop_at_or_change(text, expected):
    assert escape(text) == expected
