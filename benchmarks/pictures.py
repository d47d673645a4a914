"""Draws the pictures in docs/img from generated data. Run it from the top of the repository."""

import io
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

import permclust as pc
from benchmarks.harness import print_table, run
from permclust import datasets, plotting
from permclust.operators import greedy_edge

FOLDER = Path("docs/img")


def main(data: Path | None) -> None:
    pictures = {FOLDER / "hero.png": hero(), FOLDER / "how-it-works.png": how_it_works()}
    for path, figure in pictures.items():
        save(figure, path)
    print_table(["picture", "kB"], [[str(path), path.stat().st_size // 1000] for path in pictures])


def hero() -> Figure:
    panels = [
        (datasets.blobs(700, n_clusters=7, spread=1.2), "euclidean"),
        (datasets.moons(500, noise=0.06), "shape"),
        (datasets.rings(900, noise=0.07, n_clusters=3), "shape"),
        (datasets.spirals(900, noise=0.08, n_clusters=3), "shape"),
    ]
    figure = Figure(figsize=(12, 3.3), layout="constrained")
    for ax, (dataset, metric) in zip(figure.subplots(1, len(panels)), panels, strict=True):
        problem = pc.Problem(dataset.X, metric=metric)
        result = pc.solve(problem, seed=0)
        bare(plotting.clusters(problem, result, ax, path=False))
        ax.set_title(f'found k = {result.n_clusters}, metric="{metric}"')
    return figure


def how_it_works() -> Figure:
    problem = pc.Problem(datasets.blobs(72, n_clusters=4, spread=1.1).X, decoder=pc.LongEdges())
    result = pc.solve(problem, pc.Construction(greedy_edge), seed=0)
    figure = Figure(figsize=(11, 3.8), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=(2, 3))
    bare(plotting.clusters(problem, result, left))
    plotting.edge_lengths(problem, result, right)
    left.set_title("A permutation is a path through the points", loc="left")
    right.set_title("Cutting its long edges leaves the clusters", loc="left")
    return figure


def bare(ax: Axes) -> None:
    ax.set_axis_off()
    ax.set_title("", loc="left")
    ax.legend([], []).remove()


def save(figure: Figure, path: Path) -> None:
    full_colour = io.BytesIO()
    figure.savefig(full_colour, format="png", dpi=130)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.open(full_colour).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


if __name__ == "__main__":
    run(main)
