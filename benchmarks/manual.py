"""Regenerates the output and the pictures that the manual shows. Run it from the top of the repository."""

import argparse
import tempfile
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

import permclust as pc
from permclust import datasets, plotting
from permclust.operators import greedy_edge
from tests.manual_pages import pages, run_page

PICTURES = Path("docs/img")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="the pages to regenerate; by default, everything")
    named = parser.parse_args().pages
    for page in named or pages():
        print(page.name, flush=True)
        regenerate(page)
    if not named:
        for name, figure in {"hero.png": hero(), "how-it-works.png": how_it_works()}.items():
            figure.savefig(PICTURES / name, dpi=130)
            shrink(PICTURES / name, PICTURES / name)


def regenerate(page: Path) -> None:
    """Write what the page's code prints into the page, and keep those of its pictures that the page shows."""
    text = page.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        for shown in reversed(run_page(page, Path(folder))):  # From the end, so that earlier spans hold.
            start, end = shown.span
            text = text[:start] + shown.printed + text[end:]
        for picture in Path(folder).glob("*.png"):
            if f"(img/{picture.name})" in text:
                shrink(picture, PICTURES / picture.name)
    page.write_text(text, encoding="utf-8")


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


def shrink(source: Path, target: Path) -> None:
    """Save a picture with a palette, which makes it several times smaller."""
    with Image.open(source) as picture:
        paletted = picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
    paletted.save(target, optimize=True)


if __name__ == "__main__":
    main()
