import copy
import sys
import textwrap
from types import ModuleType

import numpy as np
import pytest

import permclust as pc
from permclust.experiment.storage.fingerprint import Fingerprint
from permclust.operators import ox, pmx

IMPORTS = "import abc, dataclasses, enum, functools, random, re, threading, numba, numpy as np\n"
# In each source, `op` depends on the number that replaces the question mark.
SOURCES = {
    "constant": "def op(x): return x + ?",
    "default": "def op(x, step=?): return x + step",
    "keyword default": "def op(x, *, step=?): return x + step",
    "closure": "op = (lambda step: lambda x: x + step)(?)",
    "partial": "op = functools.partial(lambda x, step: x + step, step=?)",
    "global": "STEP = ?\ndef op(x): return x + STEP",
    "global array": "A = np.zeros(5000); A[2500] = ?\ndef op(x): return x + A.sum()",
    "global set": "S = {'a', 'b', 'c', ?}\ndef op(x): return x in S or x in {'d', 'e', 'f'}",
    "global in a comprehension": "STEP = ?\ndef op(x): return [x + STEP for _ in 'ab']",
    "helper of a helper": "def g(x): return x + ?\ndef f(x): return g(x)\ndef op(x): return f(x)",
    "table of helpers": "T = {'f': lambda x: x + ?}\ndef op(x): return T['f'](x)",
    "recursion": "def f(x): return op(x - 1) if x else ?\ndef op(x): return f(x)",
    "set of helpers": "def f(): return op, g, ?\ndef g(): return f\nS = {f, g}\ndef op(x): return S",
    "attribute of a function": "def op(x): return x + op.step\nop.step = ?",
    "decorator": "def f(x): return x + ?\n@functools.wraps(f)\ndef op(x): return f(x)",
    "lru_cache": "@functools.lru_cache\ndef f(x): return x + ?\ndef op(x): return f(x)",
    "numba": "@numba.njit\ndef f(x): return x + ?\n@numba.njit\ndef op(x): return f(x)",
    "vectorize": "@numba.vectorize\ndef op(x): return x + ?",
    "library constant": "P = re.compile('a{?}')\ndef op(x): return P.match('a')",
    "global generator": "R = random.random, np.random.rand\nop = lambda x: R[0]() + R[1]() + ?",
    "lock": "L = threading.Lock()\ndef op(x):\n with L: return ?",
    "enum": "class E(enum.Enum):\n A = ?\ndef op(x): return E.A.value",
    "state": "class C:\n def __call__(self, x): return self.s\nop = C(); op.s = ?",
    "slots": "class C:\n __slots__ = 's',\n def __call__(self, x): return self.s\nop = C(); op.s = ?",
    "bound method": "class C:\n def f(self, x): return self.s\nc = C(); c.s = ?; op = c.f",
    "inherited": """
        class Base(abc.ABC):
            @staticmethod
            def f(): return ?
        class C(Base):
            def __call__(self, x): return super().f()
        op = C()""",
    "cached property": """
        class C:
            @functools.cached_property
            def s(self): return ?
            def __call__(self, x): return self.s
        op = C()""",
    "dataclass": """
        @dataclasses.dataclass(frozen=True)
        class C:
            s: list = dataclasses.field(default_factory=lambda: [?])
            def __call__(self, x): return self.s
        op = C()""",
}


def defined(source, number, file="a.py"):
    namespace = {"__name__": "__main__"}
    exec(compile(IMPORTS + textwrap.dedent(source).replace("?", str(number)), file, "exec"), namespace)
    return namespace["op"]


def digest(value):
    return Fingerprint(value).digest


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_follows_the_code_but_not_its_place_or_its_use(source):
    op = defined(source, 1)
    before = digest(op)
    assert digest(defined(source, 2)) != before
    assert digest(defined("\n# a comment\n\n" + textwrap.dedent(source), 1, "b.py")) == before
    op(3)
    copy.deepcopy(op)
    assert digest(op) == before


def test_is_the_same_in_other_processes_and_hash_seeds(script):
    source = f"""
        import textwrap, permclust as pc
        from permclust.experiment.storage.fingerprint import Fingerprint
        values = [pc.GeneticAlgorithm(), pc.TabuSearch(), pc.ParticleSwarm(), pc.Problem([1, 2, 8, 9])]
        for source in {list(SOURCES.values())!r}:
            namespace = {{"__name__": "__main__"}}
            exec({IMPORTS!r} + textwrap.dedent(source).replace("?", "1"), namespace)
            values.append(namespace["op"])
        print(*(Fingerprint(value).digest for value in values))
    """
    first, second = (script(source, PYTHONHASHSEED=seed).communicate()[0].split() for seed in "12")
    assert first == second
    assert len(set(first)) == len(SOURCES) + 4


@pytest.mark.parametrize(
    "source",
    [
        "import mine\ndef op(x): return mine.f(x)",
        "def op(x):\n import mine\n return mine.f(x)",
        "def op(x):\n from mine import f\n return f(x)",
    ],
)
def test_follows_only_what_is_used_of_the_users_module(source, monkeypatch):
    mine = ModuleType("mine")
    monkeypatch.setitem(sys.modules, "mine", mine)
    exec("STEP = 1\nOTHER = 1\ndef f(x): return x + STEP", vars(mine))
    op = defined(source, 0)
    before = digest(op)
    mine.OTHER = 2
    assert digest(op) == before
    mine.STEP = 2
    assert digest(op) != before


def test_tells_data_and_settings_apart():
    X = pc.datasets.blobs(30).X
    nudged = X.copy()
    nudged[17, 1] = np.nextafter(nudged[17, 1], np.inf)
    values = [pc.Problem(X), pc.Problem(nudged), pc.Problem(X, 3), pc.Problem(X, metric="cityblock")]
    values += [pc.GeneticAlgorithm(crossover=crossover) for crossover in (ox, pmx, [ox, pmx])]
    values += [pc.Stop(evaluations=5), pc.Stop(iterations=5), np.sin, np.cos, np.mean, np.std, min, max]
    assert len(set(map(digest, values))) == len(values)
    assert digest(pc.Problem(X.tolist(), np.int64(3))) == digest(pc.Problem(np.asfortranarray(X), 3))


@pytest.mark.parametrize("method", [pc.GeneticAlgorithm(), pc.TabuSearch(), pc.ParticleSwarm()])
def test_solving_changes_neither_problem_nor_method(method):
    problem = pc.Problem(pc.datasets.blobs(30).X)
    before = digest([problem, method])
    pc.solve(problem, method, stop=pc.Stop(evaluations=100), seed=0)
    assert digest([problem, method]) == before
