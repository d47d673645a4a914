"""``permclust run`` and ``permclust report``."""

from pathlib import Path
from typing import Annotated

import typer

from permclust.cli.console import tell

_SHOWN = ["problem", "method", "objective", "better", "runs", "infeasible"]
_SHOWN += ["mean", "min", "max", "gap", "n_clusters", "ari"]


def run(
    study: Annotated[Path, typer.Argument(metavar="STUDY.toml", help="The problems, methods and budget.")],
    folder: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="DIR", help="Where runs are kept. Those there are reused."),
    ] = Path("runs"),
    workers: Annotated[int, typer.Option(min=1, metavar="N", help="The number of processes.")] = 1,
) -> None:
    """Run the experiment in a study file, or the part of it that is still missing."""
    from permclust.cli.study import load_study
    from permclust.experiment.analysis import export

    results = load_study(study).run(folder, workers=workers)
    summary = results.summary().filter(_SHOWN).dropna(axis="columns", how="all")
    if not summary["infeasible"].any():
        summary = summary.drop(columns="infeasible")
    print(export.plain(summary))
    tell(f"The runs are in {folder}. For plots and tests: permclust report {folder}")
    if len(results.failures):
        first = results.failures.iloc[0]
        raise ValueError(
            f"{len(results.failures)} of {len(results.table)} runs failed; the report has their tracebacks. "
            f"The first was {first['method']} on {first['problem']}: {first['error']}"
        )


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder of runs.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT.html", help="By default DIR/report.html.")
    ] = None,
) -> None:
    """Write an experiment's tables, tests and plots as one HTML file."""
    from permclust.cli.outputs import check_paths
    from permclust.experiment import load_results

    results = load_results(folder)
    path = output or folder / "report.html"
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"cannot write the report to {path}: use a name that ends in .html")
    check_paths([str(path)], [])
    results.report(path)
    print(f"Wrote {path}")
