"""The options of ``permclust cluster``."""

from typing import Annotated, Any

import typer

from permclust.cli.plug_ins import ALGORITHMS


def _panel(title: str) -> Any:
    def option(text: str, *names: str, **more: Any) -> Any:
        return typer.Option(*names, help=text, rich_help_panel=title, **more)

    return option


_search, _output, _reading = _panel("Search"), _panel("Output"), _panel("Reading the file")


def cluster(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE", help="CSV, TSV, whitespace, .xlsx, .npy or ARFF; - for standard input."
        ),
    ],
    clusters: Annotated[
        int | None,
        _search("The number of clusters. By default it is found.", "--clusters", "-k", min=1, metavar="K"),
    ] = None,
    min_clusters: Annotated[int | None, _search("The fewest clusters to try.", min=1, metavar="K")] = None,
    max_clusters: Annotated[int | None, _search("The most clusters to try.", min=1, metavar="K")] = None,
    min_cluster_size: Annotated[
        int | None,
        _search("The fewest points in a cluster. With 1, nothing is an outlier.", min=1, metavar="N"),
    ] = None,
    metric: Annotated[
        str, _search("auto, euclidean, shape, minimax, precomputed, or a SciPy name.", metavar="NAME")
    ] = "auto",
    objective: Annotated[
        str, _search("What the search optimises, by its name in Problem.", metavar="NAME")
    ] = "silhouette",
    standardise: Annotated[
        bool, _search("Give each column mean 0 and variance 1.", "--standardise", "--standardize")
    ] = False,
    algorithm: Annotated[str, _search(f"One of {', '.join(ALGORITHMS)}.", metavar="NAME")] = "default",
    evaluations: Annotated[
        int | None, _search("Stop after this many evaluations.", min=1, metavar="N")
    ] = None,
    seconds: Annotated[float | None, _search("Stop after this long.", min=0, metavar="S")] = None,
    seed: Annotated[int, _search("The same seed gives the same result.", min=0, metavar="N")] = 0,
    memory_limit: Annotated[
        int, _search("Above this size of distance matrix, a sample is searched.", min=1, metavar="MiB")
    ] = 1024,
    output: Annotated[
        str | None,
        _output(
            "Write the rows with a cluster column: .csv, .tsv or .xlsx.", "--output", "-o", metavar="OUT"
        ),
    ] = None,
    alternative: Annotated[
        int | None, _output("Use this alternative from the summary's list.", min=1, metavar="N")
    ] = None,
    plot: Annotated[str | None, _output("Save a plot: .png, .svg or .pdf.", metavar="OUT")] = None,
    as_json: Annotated[bool, _output("Print one JSON object instead of the summary.", "--json")] = False,
    classify: Annotated[
        str | None, _output("Assign this file's points to the clusters.", metavar="NEW")
    ] = None,
    classify_output: Annotated[
        str | None, _output("Write NEW's rows with a cluster column.", metavar="OUT")
    ] = None,
    columns: Annotated[
        list[str] | None, _reading("The columns to use: names or numbers, with commas.", metavar="A,B")
    ] = None,
    exclude: Annotated[list[str] | None, _reading("Columns to leave out.", metavar="A,B")] = None,
    header: Annotated[
        bool | None, _reading("Whether there is a row of names.", "--header/--no-header", show_default=False)
    ] = None,
    delimiter: Annotated[str | None, _reading("One character, tab or space.", metavar="CHAR")] = None,
    decimal: Annotated[str | None, _reading("The decimal mark: . or ,", metavar="CHAR")] = None,
    encoding: Annotated[str | None, _reading("Such as cp1251 or shift_jis.", metavar="NAME")] = None,
    sheet: Annotated[str | None, _reading("A workbook's sheet, by name or number.", metavar="NAME")] = None,
    skip_rows: Annotated[
        int, _reading("Lines to pass over at the top.", min=0, metavar="N", show_default=False)
    ] = 0,
    skip_footer: Annotated[
        int | None, _reading("Rows to pass over at the bottom.", min=0, metavar="N")
    ] = None,
) -> None:
    """Find the clusters among the rows of a table."""
    from permclust.cli.job import Job
    from permclust.tables import ReadOptions

    reading = ReadOptions(
        columns=columns or (),
        exclude=exclude or (),
        encoding=encoding,
        delimiter=delimiter,
        decimal=decimal,
        header=header,
        sheet=sheet,
        skip_rows=skip_rows,
        skip_footer=skip_footer,
        matrix=metric == "precomputed",
    )
    settings = {
        "n_clusters": clusters,
        "metric": metric,
        "objective": objective,
        "min_clusters": min_clusters,
        "max_clusters": max_clusters,
        "min_cluster_size": min_cluster_size,
        "memory_limit": memory_limit * 2**20,
    }
    Job(
        file=file,
        reading=reading,
        standardise=standardise,
        settings=settings,
        algorithm=algorithm,
        evaluations=evaluations,
        seconds=seconds,
        seed=seed,
        output=output,
        alternative=alternative,
        plot=plot,
        as_json=as_json,
        classify=classify,
        classify_output=classify_output,
    ).run()
