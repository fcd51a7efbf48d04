"""Tables in DataFusion."""

from typing import TYPE_CHECKING

from lakescan._source import Source

if TYPE_CHECKING:
    import datafusion


def register(context: "datafusion.SessionContext", name: str, source: Source) -> None:
    from lakescan._dataset import Dataset

    context.register_dataset(name, Dataset(source))
