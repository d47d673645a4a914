"""``permclust balance``: splits the rows of a table into groups that are alike."""

from typing import TYPE_CHECKING, Annotated, Any

from permclust.cli import options
from permclust.cli.options import search

if TYPE_CHECKING:
    from permclust.result import Result
    from permclust.tables import Table


@options.reads_a_table
def balance(
    file: options.File,
    groups: Annotated[int, search("The number of groups.", "--groups", "-k", min=1, metavar="K")],
    seed: options.Seed = 0,
    must_link: options.MustLink = None,
    cannot_link: options.CannotLink = None,
    output: options.Output = None,
    plot: options.Plot = None,
    as_json: options.Json = False,
    columns: options.Chosen = None,
    exclude: options.Excluded = None,
    categories: options.Categories = None,
    **dialect: Any,
) -> None:
    """Split the rows of a table into groups that are alike."""
    from permclust.balance.groups import balance as find_groups
    from permclust.cli import outputs, source
    from permclust.cli.console import print_json, show
    from permclust.tables import ReadOptions

    outputs.check_all([output], plot, [], as_json, [file, must_link, cannot_link])
    table = source.read(
        file, ReadOptions(columns or (), exclude or (), categories=categories or (), **dialect)
    )
    together, apart = (
        None if path is None else source.read_lines(path, table) for path in (must_link, cannot_link)
    )
    with source.in_the_users_terms(table):
        result = find_groups(table, groups, together, apart, seed)
    written = []
    try:
        if output is not None:
            written.append(outputs.write_rows(output, table, result.labels))
        if plot is not None:
            _save_plot(plot, table, result)
            written.append(plot)
    finally:
        if as_json:
            print_json(_as_dict(table, result))
        else:
            show(_as_rows(table, result, written), stderr=output == "-")
    if not result.feasible:
        raise ValueError("no groups were found that keep the sizes and the pairs. These are the best found")


def _as_dict(table: "Table", result: "Result") -> dict[str, Any]:
    from permclust.cli.assignments import JSON_VERSION

    return {
        "version": JSON_VERSION,
        "labels": result.labels.tolist(),
        "n_groups": result.n_clusters,
        "sizes": result.sizes.tolist(),
        "feasible": result.feasible,
        "gaps": result.details["gaps"],
        "columns": table.columns,
        "left_out": table.left_out,
        "seed": result.seed,
        "notes": list(result.notes),
    }


def _as_rows(table: "Table", result: "Result", written: list[str]) -> list[tuple[str, str]]:
    from permclust._support.words import listed
    from permclust.cli.assignments import left_out_columns, missing_cells

    gaps, sizes = result.details["gaps"], " or ".join(f"{size:,}" for size in sorted(set(result.sizes)))
    means = listed([f"{name} {gap:.3f}" for name, gap in gaps.items() if name not in table.categories])
    counts = listed([f"{name} {gaps[name]:.0f}" for name in table.categories])
    has_text = {"text", "a category"} & set(table.left_out.values())
    rows = [
        ("groups", f"{result.n_clusters:,}, of {sizes} rows"),
        ("means", means and f"the most that a group is from the whole, in standard deviations: {means}"),
        ("levels", counts and f"the most that a level's count differs between groups: {counts}"),
        ("missing", missing_cells(table)),
        ("left out", left_out_columns(table.left_out)),
        *(("wrote", text) for text in written),
        *(("note", note) for note in result.notes),
        ("note", "To balance a column of text too, name it in --categories." if has_text else ""),
    ]
    return [(label, text) for label, text in rows if text]


def _save_plot(path: str, table: "Table", result: "Result") -> None:
    from permclust.balance.likeness import likeness
    from permclust.cli import outputs
    from permclust.plotting.balance import draw

    found = list(likeness(table, result.labels))
    means = [(column, gaps) for column, level, gaps in found if level is None]
    counts = [(f"{column}: {level}", gaps) for column, level, gaps in found if level is not None]
    outputs.save_figure(path, draw(means, counts, result.n_clusters))
