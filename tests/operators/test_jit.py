import subprocess
import sys

CALLEE = """
from permclust_operators.jit import kernel

@kernel
def inner():
    return {}
"""
CALLER = """
from callee import inner
from permclust_operators.jit import kernel

@kernel
def outer():
    return inner()

print(outer(), sum(outer.stats.cache_hits.values()))
"""


def test_editing_a_kernel_recompiles_its_callers_in_other_files(tmp_path):
    def run():
        done = subprocess.run([sys.executable, "caller.py"], cwd=tmp_path, capture_output=True, text=True)
        return done.stdout.split()

    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    assert [run(), run()] == [["1", "0"], ["1", "1"]]
    (tmp_path / "callee.py").write_text(CALLEE.format(22))
    assert run() == ["22", "0"]
