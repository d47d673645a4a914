"""The largest tables that are read. Each limit is checked before the memory that it guards is taken."""

GIB = 2**30
MAX_FILE_BYTES = 4 * GIB
#: Lower than the limit on a file, because a few megabytes can unpack to any size.
MAX_EXPANDED_BYTES = GIB
#: Room for the most columns, each with a long name.
MAX_PACKED_LINE_BYTES = 64 * 2**20
MAX_ROWS = 20_000_000
MAX_COLUMNS = 1_000_000
#: 4 GB of float64.
MAX_CELLS = 500_000_000
#: A block is quick enough for Ctrl-C, and has enough rows to repay what each of its columns costs.
_BLOCK_CELLS, _FEWEST_BLOCK_ROWS = 250_000, 500


def check_file_size(n_bytes: int) -> None:
    """Refuse a file, or a stream, that is too long."""
    if n_bytes > MAX_FILE_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_FILE_BYTES / GIB:g} GiB")


def check_expanded_size(n_bytes: int) -> None:
    """Refuse compressed content that is too long once unpacked."""
    if n_bytes > MAX_EXPANDED_BYTES:
        raise ValueError(
            f"it expands to more than the limit of {MAX_EXPANDED_BYTES / GIB:g} GiB. "
            "Save it as an uncompressed CSV or .npy file"
        )


def check_line(n_bytes: int) -> None:
    """Refuse compressed text with a line that is too long."""
    if n_bytes > MAX_PACKED_LINE_BYTES:
        raise ValueError(f"it has a line longer than the limit of {MAX_PACKED_LINE_BYTES >> 20} MiB")


def check_shape(n_rows: int, n_columns: int) -> None:
    """Refuse a table with too many rows, columns or cells."""
    for count, limit, what in (
        (n_rows, MAX_ROWS, "rows"),
        (n_columns, MAX_COLUMNS, "columns"),
        (n_rows * n_columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise ValueError(f"it has {count:,} {what}, and the limit is {limit:,}")


def blocks(n_rows: int, width: int) -> list[slice]:
    """The rows of a table, in the parts that are converted at a time."""
    step = max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // width)
    return [slice(start, start + step) for start in range(0, n_rows, step)]
