"""lineitem as a Hudi merge-on-read table, with a random 5% of its rows updated in Avro logs."""

from pathlib import Path
from typing import Any

import numpy
import pyarrow
import pyarrow.parquet

from bench.data import lineitem
from bench.data.cache import cached
from tests.support import hudi_blocks
from tests.support.hudi_table import Table

_GROUP_ROWS = 1_500_304  # Four groups of about one size.


def _keyed(data: Path) -> Any:
    rows = lineitem.source(data).to_table()
    keys = rows["l_orderkey"].to_numpy() * 8 + rows["l_linenumber"].to_numpy()
    return rows.add_column(0, "id", pyarrow.array(keys))


def _write_group(table: Table, number: int, rows: Any) -> Any:
    """Returns the group's final rows, worked out without reading it."""
    group = f"{number:08}-0000-4000-8000-000000000000-0"
    first = table.begin()
    old = first.stored(rows, group)
    first.base(old, group, compression="gzip", compression_level=6).end()

    places = numpy.flatnonzero(numpy.random.default_rng(number).random(len(rows)) < 0.05)
    changed = rows.take(places)
    discount = changed.column_names.index("l_discount")
    second = table.begin()
    new = second.stored(changed.set_column(discount, "l_discount", changed["l_tax"]), group)
    header = hudi_blocks.positions(places.tolist(), first.instant)
    second.log(second.data(new, group, header=header), group).end()

    newest = numpy.arange(len(old))
    newest[places] = len(old) + numpy.arange(len(places))
    return pyarrow.concat_tables([old, new]).take(newest)


def table(data: Path) -> tuple[Path, Path]:
    """The table, and a folder of its final rows in files like its base files."""

    def write(folder: Path) -> None:
        rows = _keyed(data)
        built = Table(folder / "table")
        built.schema = rows.schema
        built.order_by_event_time(False)
        built.configure({"table.ordering.fields": None})
        for number, start in enumerate(range(0, len(rows), _GROUP_ROWS)):
            final = _write_group(built, number, rows.slice(start, _GROUP_ROWS))
            path = folder / "plain" / f"{number}.parquet"
            path.parent.mkdir(exist_ok=True)
            pyarrow.parquet.write_table(final, path, compression="gzip", compression_level=6)

    folder = cached(data / "hudi-lineitem", write)
    return folder / "table", folder / "plain"
