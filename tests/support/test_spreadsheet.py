import pytest

from permclust._support.spreadsheet import as_text


@pytest.mark.parametrize("cell", ["=1+1", "+1+1", "-A1", "@SUM(A1)", " =1", "\tx", "-2+3"])
def test_a_formula_becomes_text(cell):
    assert as_text(cell) == "'" + cell


@pytest.mark.parametrize(
    "cell", ["-1.5", "+3", "-1,5", "-1e-3", "-.5", "-5%", "-$3", "-", "a=b", "", -2, None]
)
def test_everything_else_is_unchanged(cell):
    assert as_text(cell) == cell
