"""The options of ``permclust cluster``."""

from typing import Annotated, Any

from permclust.cli import options
from permclust.cli.options import reading, rules, search, territory, writing
from permclust.cli.plug_ins import ALGORITHMS


@options.reads_a_table
def cluster(
    file: options.File,
    clusters: Annotated[
        int | None,
        search("The number of clusters. By default it is found.", "--clusters", "-k", min=1, metavar="K"),
    ] = None,
    min_clusters: Annotated[int | None, search("The fewest clusters to try.", min=1, metavar="K")] = None,
    max_clusters: Annotated[int | None, search("The most clusters to try.", min=1, metavar="K")] = None,
    min_cluster_size: Annotated[
        int | None,
        rules("The fewest points in a cluster. With 1, nothing is an outlier.", min=1, metavar="N"),
    ] = None,
    max_cluster_size: Annotated[
        int | None, rules("The most points in a cluster.", min=1, metavar="N")
    ] = None,
    must_link: options.MustLink = None,
    cannot_link: options.CannotLink = None,
    loads: Annotated[
        str | None, territory("A column to balance, such as population or demand.", metavar="COLUMN")
    ] = None,
    tolerance: Annotated[
        float | None,
        territory("Per cent that a load may be from the mean; by default 5.", min=0, metavar="P"),
    ] = None,
    min_load: Annotated[float | None, territory("The least load of a cluster.", min=0, metavar="A")] = None,
    max_load: Annotated[
        float | None, territory("The greatest load of a cluster.", min=0, metavar="B")
    ] = None,
    centres: Annotated[
        str | None, territory("A file of the depots' names, rows or line numbers.", metavar="DEPOTS")
    ] = None,
    metric: Annotated[
        str,
        search(
            "auto, euclidean, shape, minimax, gower, haversine, precomputed, or a SciPy name.", metavar="NAME"
        ),
    ] = "auto",
    objective: Annotated[
        str | None,
        search(
            "silhouette (the default), sum_of_squares, medoids (the default for territories), "
            "calinski_harabasz, davies_bouldin or dunn.",
            metavar="NAME",
        ),
    ] = None,
    standardise: Annotated[
        bool, search("Give each column mean 0 and variance 1.", "--standardise", "--standardize")
    ] = False,
    noise: Annotated[bool, search("Label background noise -1.", "--noise")] = False,
    algorithm: Annotated[str, search(f"One of {', '.join(ALGORITHMS)}.", metavar="NAME")] = "default",
    evaluations: Annotated[
        int | None, search("Stop after this many evaluations.", min=1, metavar="N")
    ] = None,
    seconds: Annotated[float | None, search("Stop after this long.", min=0, metavar="S")] = None,
    seed: options.Seed = 0,
    memory_limit: Annotated[
        int, search("Above this size of distance matrix, a sample is searched.", min=1, metavar="MiB")
    ] = 1024,
    output: options.Output = None,
    confidence: options.Confidence = False,
    in_order: Annotated[
        bool, writing("Write the rows cluster by cluster, with similar ones side by side.", "--order")
    ] = False,
    save: Annotated[str | None, writing("Keep the model, for permclust assign.", metavar="MODEL")] = None,
    save_rows: Annotated[
        bool, writing("Keep the rows in the model, for exact predictions.", "--save-rows")
    ] = False,
    alternative: Annotated[
        int | None, writing("Use this alternative from the summary's list.", min=1, metavar="N")
    ] = None,
    plot: options.Plot = None,
    as_json: options.Json = False,
    classify: Annotated[
        str | None, writing("Assign this file's points to the clusters.", metavar="NEW")
    ] = None,
    classify_output: Annotated[
        str | None, writing("Write NEW's rows with a cluster column.", metavar="OUT")
    ] = None,
    columns: options.Chosen = None,
    exclude: options.Excluded = None,
    categories: options.Categories = None,
    weights: Annotated[
        str | None, reading("A column that says how much each row counts.", metavar="COLUMN")
    ] = None,
    **dialect: Any,
) -> None:
    """Find the clusters among the rows of a table."""
    from permclust.cli.job import Job
    from permclust.tables import ReadOptions

    read_options = ReadOptions(
        columns=columns or (),
        exclude=exclude or (),
        categories=categories or (),
        matrix=metric == "precomputed",
        weights=weights,
        loads=loads,
        **dialect,
    )
    Job(
        file=file,
        reading=read_options,
        standardise=standardise,
        metric=metric,
        settings=dict(
            min_load=min_load,
            max_load=max_load,
            tolerance=tolerance,
            n_clusters=clusters,
            min_clusters=min_clusters,
            max_clusters=max_clusters,
            min_cluster_size=min_cluster_size,
            max_cluster_size=max_cluster_size,
            objective=objective,
            memory_limit=memory_limit * 2**20,
        ),
        algorithm=algorithm,
        evaluations=evaluations,
        seconds=seconds,
        seed=seed,
        must_link=must_link,
        cannot_link=cannot_link,
        centres=centres,
        output=output,
        save=save,
        save_rows=save_rows,
        noise=noise,
        confidence=confidence,
        in_order=in_order,
        alternative=alternative,
        plot=plot,
        as_json=as_json,
        classify=classify,
        classify_output=classify_output,
    ).run()
