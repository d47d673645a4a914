import subprocess
import sys

import numba
import pytest

import permclust_operators.jit  # noqa: F401  It listens to every compilation.

CALLEE = """
from permclust_operators.jit import kernel

@kernel
def inner():
    return {}
"""
CALLER = """
import dotted
from callee import inner
from named import OFFSET
from permclust_operators.jit import kernel

@kernel
def outer():
    return inner() + OFFSET + dotted.OFFSET

print(outer(), sum(outer.stats.cache_hits.values()))
"""


@pytest.fixture
def run(tmp_path):
    """Runs a program whose kernel is cached, and gives its value and its number of cache hits."""

    def run():
        done = subprocess.run(
            [sys.executable, "-B", "caller.py"], cwd=tmp_path, capture_output=True, text=True
        )
        return done.stdout.split()

    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    for name in ("named.py", "dotted.py"):
        (tmp_path / name).write_text("OFFSET = 0")
    assert run() == ["1", "0"]
    return run


def test_editing_a_kernel_or_a_constant_recompiles_its_users_in_other_files(run, tmp_path):
    assert run() == ["1", "1"]
    (tmp_path / "callee.py").write_text(CALLEE.format(22))
    assert run() == ["22", "0"]
    (tmp_path / "named.py").write_text("OFFSET = 100")
    assert run() == ["122", "0"]
    (tmp_path / "dotted.py").write_text("OFFSET = 1000")
    assert run() == ["1122", "0"]


@pytest.mark.parametrize(("pattern", "kept"), [("*.nbi", 0), ("*.nbc", 50)])
def test_a_cache_file_that_was_cut_short_is_compiled_anew(run, tmp_path, pattern, kept):
    for path in tmp_path.rglob(pattern):
        path.write_bytes(path.read_bytes()[:kept])
    assert [run(), run()] == [["1", "0"], ["1", "1"]]


def test_other_peoples_generated_functions_still_compile():
    namespace = {}
    exec("def double(x):\n    return 2 * x", namespace)
    namespace["double"].__module__ = None
    assert numba.njit(namespace["double"])(4) == 8
