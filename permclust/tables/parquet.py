"""Parquet files, whose columns keep their types."""

import base64
from types import ModuleType
from typing import Any

import numpy as np

from permclust._support import memory
from permclust.columns import TypedTable, frames
from permclust.tables import limits

#: What a value takes in memory, if not 8 bytes. Text takes its length besides.
_BYTES = {"BOOLEAN": 1, "INT32": 4, "FLOAT": 4, "BYTE_ARRAY": 4}
_ROWS_AT_ONCE = 256  # Of text that shares its beginning with the row above, and so may be of any length.


def import_pyarrow() -> ModuleType:
    """pyarrow, with its Parquet module. It is optional, because it is large."""
    try:
        import pyarrow.compute
        import pyarrow.parquet
    except ImportError:
        raise ValueError("Parquet needs pyarrow. Install it with: pip install 'permclust[parquet]'") from None
    return pyarrow


def parquet_table(data: bytes, rows: slice) -> TypedTable:
    """Some ``rows`` of a Parquet file."""
    arrow = import_pyarrow()
    try:
        file = arrow.parquet.ParquetFile(arrow.BufferReader(data))
        limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
        _check_expanded_size(data, file)
        whole = _with_categories(file.read(), file.metadata.metadata or {})
    except MemoryError:
        raise
    except (arrow.ArrowException, OSError) as error:
        raise ValueError(f"this Parquet file is damaged ({error})") from None
    if whole[rows].num_rows == 0:
        raise ValueError("there are no rows")
    table = frames.Arrow(whole[rows])
    table.lines = np.arange(1, 1 + whole.num_rows)[rows]
    return table


def _check_expanded_size(data: bytes, file: Any) -> None:
    """The file states only its encoded size, in which a value that is repeated counts once."""
    arrow, about = import_pyarrow(), file.metadata
    chunks = [
        (group, about.row_group(group).column(column), file.schema.column(column).length)
        for group in range(about.num_row_groups)
        for column in range(about.num_columns)
    ]
    limits.check_expanded_size(sum(chunk.total_uncompressed_size for _, chunk, _ in chunks))
    size = sum(
        chunk.num_values * (length or _BYTES.get(chunk.physical_type, 8)) for _, chunk, length in chunks
    )
    limits.check_expanded_size(size)
    for group, chunk, _ in chunks:
        if chunk.physical_type != "BYTE_ARRAY":
            continue
        columns = [chunk.path_in_schema]
        if "DELTA_BYTE_ARRAY" in chunk.encodings:
            parts = file.iter_batches(_ROWS_AT_ONCE, [group], columns)
        elif chunk.has_dictionary_page:
            coded = arrow.parquet.ParquetFile(
                arrow.BufferReader(data), metadata=about, read_dictionary=columns
            )
            parts = coded.read_row_group(group, columns).to_batches()
        else:
            size += chunk.total_uncompressed_size
            continue
        for part in parts:
            size += sum(map(_bytes_of_text, part.columns))
            limits.check_expanded_size(size)
    memory.require(2 * size, "unpacking it", "use fewer rows or columns")


def _bytes_of_text(array: Any) -> int:
    arrow = import_pyarrow()
    if isinstance(array, arrow.ExtensionArray):
        return _bytes_of_text(array.storage)
    if isinstance(array, arrow.DictionaryArray):
        return int(arrow.compute.binary_length(array.dictionary).take(array.indices).sum().as_py() or 0)
    if isinstance(array, arrow.StructArray):
        return sum(map(_bytes_of_text, array.flatten()))
    return _bytes_of_text(array.values) if hasattr(array, "values") else int(array.nbytes)


def _with_categories(table: Any, metadata: dict[bytes, bytes]) -> Any:
    """pyarrow reads a category of anything but text as its bare values, though the file says what it was."""
    arrow = import_pyarrow()
    if b"ARROW:schema" not in metadata:
        return table
    declared = arrow.ipc.read_schema(arrow.py_buffer(base64.b64decode(metadata[b"ARROW:schema"])))
    for position, (field, column) in enumerate(zip(declared, table.columns, strict=False)):
        if arrow.types.is_dictionary(field.type) and not arrow.types.is_dictionary(column.type):
            levels = column.unique().drop_null().sort()
            codes = arrow.compute.index_in(column, levels).combine_chunks().cast(field.type.index_type)
            category = arrow.DictionaryArray.from_arrays(codes, levels, ordered=field.type.ordered)
            table = table.set_column(position, field.with_type(category.type), category)
    return table
