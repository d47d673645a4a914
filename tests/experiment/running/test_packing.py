import pickle

import numba

from permclust.experiment.running.packing import pack

STEP = 1


@numba.njit(fastmath=True)
def count_down(n):
    return 0 if n <= 0 else STEP + count_down(n - 1)


def test_a_numba_function_arrives_with_its_globals_and_is_compiled_once(monkeypatch):
    first = pickle.loads(pack(count_down, "it"))
    assert first is pickle.loads(pack(count_down, "it"))
    assert (first(3), first.targetoptions["fastmath"]) == (3, True)
    monkeypatch.setitem(globals(), "STEP", 2)
    assert pickle.loads(pack(count_down, "it"))(3) == 6


def test_a_numba_function_keeps_the_signature_that_it_was_given():
    double = numba.njit("float64(float64)")(lambda x: 2 * x)
    assert repr(pickle.loads(pack(double, "it"))(1)) == "2.0"
