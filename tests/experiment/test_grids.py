from functools import partial

import pytest

import permclust as pc
from permclust.operators import ox, pmx


def test_every_combination_keeps_the_other_settings():
    methods = pc.grid(pc.GeneticAlgorithm.paper(elites=3), crossover=[ox, pmx], population_size=(10, 20))
    assert len(methods) == 4
    expected = pc.GeneticAlgorithm.paper(elites=3, crossover=pmx, population_size=10)
    assert methods["GeneticAlgorithm(crossover=pmx, population_size=10)"] == expected


def test_names_and_labels():
    def shift(permutation, problem, rng, by):
        return permutation

    shifts = [partial(shift, by=1), partial(shift, by=2)]
    assert list(pc.grid(pc.GeneticAlgorithm.paper, "ga", mutation=shifts, elites={"few": 1})) == [
        "ga(mutation=shift(by=1), elites=few)",
        "ga(mutation=shift(by=2), elites=few)",
    ]


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"elites": 2}, "list of values"),
        ({"elites": []}, "no values"),
        ({"elitse": [2]}, "elitse"),
        ({"mutation": [lambda *_: 0, lambda *_: 1]}, "both called <lambda>"),
    ],
)
def test_bad_choices_are_named(choices, message):
    with pytest.raises((TypeError, ValueError), match=message):
        pc.grid(pc.GeneticAlgorithm, **choices)


def test_settings_become_columns_that_are_stored(small, tmp_path):
    genetic = pc.grid(pc.GeneticAlgorithm.paper, crossover=[ox, pmx], population_size={"few": 10})
    renamed = pc.grid(lambda method: pc.RandomSearch(), method=["x"])
    results = small(methods={**genetic, **renamed}, repeats=1).run(tmp_path)
    for table in (results.table, results.summary(), pc.load_results(tmp_path).table):
        settings = table[["crossover", "population_size", "grid_method"]].head(3).astype(object).fillna("")
        assert settings.to_numpy().tolist() == [["ox", 10, ""], ["pmx", 10, ""], ["", "", "x"]]
    assert {type(name) for name in results.plan.methods} == {str}
