"""A row count and checksum that ignore row order, batch sizes and string layout."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from bench.query import Export


@dataclass(frozen=True)
class Answer:
    rows: int
    checksum: int


def answer_of(batches: Iterable[Any]) -> Answer:
    """Adds up a hash of each whole row, so values that swap rows change the sum too."""
    # Imported late, to stay out of the other readers' memory figures.
    import polars

    rows = checksum = 0
    for batch in batches:
        frame = polars.DataFrame(batch)
        if frame.height:
            rows += frame.height
            checksum += int(frame.hash_rows(seed=0).to_numpy().sum())
    return Answer(rows, checksum % 2**64)


def read_export(export: Export, parquet_file: str) -> list[Any]:
    """Reads exported text back, in the types of the file that it came from."""
    import polars

    schema = polars.read_parquet_schema(parquet_file)
    if export.format == "csv":
        return [polars.read_csv(export.path, schema=schema)]
    # Some write a decimal as a JSON number and some as a string; both read as text.
    as_text = {name: polars.String if kind.is_decimal() else kind for name, kind in schema.items()}
    return [polars.read_ndjson(export.path, schema=as_text).cast(polars.Schema(schema))]
