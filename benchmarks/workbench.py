"""What the experiment workbench costs: parallel gain, bookkeeping, loading, tests and Python operators."""

import tempfile
import time
from pathlib import Path

import numpy as np

import permclust as pc
from benchmarks.harness import best_time, print_table, run
from permclust import threads
from permclust.operators import two_opt


def reverse_segment(permutation: np.ndarray, problem: pc.Problem, rng: np.random.Generator) -> np.ndarray:
    """2-opt as a researcher would write it."""
    i, j = sorted(rng.choice(len(permutation), 2, replace=False))
    child = permutation.copy()
    child[i : j + 1] = permutation[i : j + 1][::-1]
    return child


def experiment_of(problem: pc.Problem, repeats: int, stop: pc.Stop) -> pc.Experiment:
    return pc.Experiment({"blobs": problem}, {"ga": pc.GeneticAlgorithm.paper()}, repeats, stop, seed=0)


def stop_for(problem: pc.Problem, seconds: float) -> pc.Stop:
    """The budget in evaluations that takes about ``seconds`` here."""
    method, probe = pc.GeneticAlgorithm.paper(), pc.Stop(evaluations=5000)
    rate = 5000 / best_time(lambda: pc.solve(problem, method, stop=probe, seed=0))
    return pc.Stop(evaluations=max(1, round(rate * seconds)))


def timed_run(experiment: pc.Experiment, workers: int = 1) -> tuple[float, pc.Results]:
    """Wall time into an empty folder, from starting the workers to the finished table."""
    with tempfile.TemporaryDirectory(dir=".") as folder:  # The temporary folder may be in memory.
        start = time.perf_counter()
        results = experiment.run(folder, workers=workers, progress=False)
        if results.table["error"].notna().any():
            raise RuntimeError(str(results))
        return time.perf_counter() - start, results


def parallel_gain(problem: pc.Problem, seconds: float = 60) -> list[str]:
    experiment = experiment_of(problem, 120, stop_for(problem, seconds / 120))
    one, two = timed_run(experiment)[0], timed_run(experiment, workers=2)[0]
    return ["Throughput of 2 workers against 1", f"{one / two:.2f}x", f"{one:.1f} s and {two:.1f} s", "1.7x"]


def bookkeeping(problem: pc.Problem, repeats: int = 50) -> list[str]:
    wall, results = timed_run(experiment_of(problem, repeats, stop_for(problem, 0.2)))
    each = results.table["seconds"].mean()
    extra = wall / repeats - each
    return [
        "Bookkeeping",
        f"{extra / each:.1%}",
        f"{1000 * extra:.1f} ms on a run of {each:.2f} s",
        "under 5%",
    ]


def loading(problem: pc.Problem, runs: int = 1000) -> list[str]:
    times = []
    with tempfile.TemporaryDirectory(dir=".") as folder:
        for repeats in (runs, 10 * runs):
            experiment_of(problem, repeats, pc.Stop(evaluations=50)).run(folder, progress=False)
            times.append(best_time(lambda: pc.load_results(folder).table))
    title = f"Loading {10 * runs:,} runs against {runs:,}"
    return [title, f"{times[1] / times[0]:.1f}x", f"{times[1]:.2f} s and {times[0]:.2f} s", "about 10x"]


def paper_table(problem: pc.Problem, methods: int = 10, repeats: int = 30) -> list[str]:
    searches = {str(number): pc.RandomSearch() for number in range(methods)}
    results = pc.Experiment({"blobs": problem}, searches, repeats, pc.Stop(evaluations=20), seed=0).run()
    seconds = best_time(results.to_latex)
    detail = f"{len(results.compare())} exact tests of {repeats} pairs"
    return ["The table for a paper", f"{seconds:.2f} s", detail, "under 1 s"]


def python_mutation(problem: pc.Problem, evaluations: int = 30_000) -> list[str]:
    def rate(mutation: object) -> float:
        method = pc.GeneticAlgorithm.paper(mutation=mutation, mutation_rate=1.0)
        stop = pc.Stop(evaluations=evaluations)
        return evaluations / best_time(lambda: pc.solve(problem, method, stop=stop, seed=0))

    plain, built_in = rate(reverse_segment), rate(two_opt)
    detail = f"{plain:,.0f} and {built_in:,.0f} evaluations a second, every child mutated"
    return [
        f"GA speed with a Python mutation against the built-in, k {problem.n_clusters or 'free'}",
        f"{plain / built_in:.2f}x",
        detail,
        "0.5x",
    ]


def main(data: Path | None) -> None:
    """Print the figures, measured on 300 generated points. ``data`` is not needed."""
    problem = pc.Problem(pc.datasets.blobs(300, 3).X)
    with threads.limit(1):  # Each worker has one thread, so the run that they are compared with has too.
        measures = (parallel_gain, bookkeeping, loading, paper_table, python_mutation)
        rows = [measure(problem) for measure in measures]
        rows.append(python_mutation(problem.with_clusters(3)))
    print_table(["Figure", "Measured", "From", "Goal"], rows)


if __name__ == "__main__":
    run(main)
