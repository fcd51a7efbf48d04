"""Tables in DataFusion: through the compiled provider, or else as an Arrow dataset."""

import atexit
import ctypes
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lakescan import _native
from lakescan._errors import UnsupportedError
from lakescan._source import Source

if TYPE_CHECKING:
    import datafusion

# The ids of the sessions that have the rule, which cannot be asked.
_ruled_sessions: set[str] = set()


def _obstacle() -> str | None:
    """Why the provider cannot be used. The layout of what it hands over differs by release."""
    try:
        adapter = import_module("lakescan_datafusion")
    except ImportError:
        return "lakescan-datafusion is not installed"
    for package, wanted, found in (
        ("lakescan", adapter.LAKESCAN_VERSION, _native.version),
        ("DataFusion", adapter.DATAFUSION_VERSION, import_module("datafusion").__version__),
    ):
        if wanted != found:
            return f"lakescan-datafusion is built for {package} {wanted}, not {found}"
    return None


@cache
def _library() -> ctypes.PyDLL:
    path = str(Path(import_module("lakescan_datafusion").__path__[0], "libprovider.so"))
    library = ctypes.PyDLL(path)
    library.table_provider.argtypes = [ctypes.py_object]
    library.table_provider.restype = library.optimizer_rule.restype = ctypes.py_object
    # Unlike a PyDLL, this lets go of the GIL, for which those calls may be waiting.
    atexit.register(ctypes.CDLL(path).stop_calling_python)
    return library


class _Rule:
    def __datafusion_physical_optimizer_rule__(self) -> object:
        return _library().optimizer_rule()


class _Provider:
    def __init__(self, source: Source) -> None:
        self._source = source

    def __datafusion_table_provider__(self, session: object) -> object:
        # DataFusion's own reader gives views too.
        source = self._source
        strings = source.settings.get("strings", "view")
        capsule = _library().table_provider(source.derive(source.query, strings=strings).share())
        source.note("datafusion", "table provider")
        return capsule


def prepare(session: Any) -> None:
    """Gives the session the rule that passes dynamic filters on to the provider."""
    new = hasattr(session, "session_id") and session.session_id() not in _ruled_sessions
    if new and not _obstacle():
        session.add_physical_optimizer_rule(_Rule())
        _ruled_sessions.add(session.session_id())


def table_provider(source: Source, session: object) -> object:
    """The provider's capsule."""
    if obstacle := _obstacle():
        raise UnsupportedError(f"{obstacle}; lakescan.register works without it")
    prepare(session)
    return _Provider(source).__datafusion_table_provider__(session)


def _readable(source: Source) -> Any:
    """The provider, or else a dataset."""
    if obstacle := _obstacle():
        from lakescan._dataset import Dataset

        source.note("datafusion", f"Arrow dataset, which is slower, because {obstacle}")
        return Dataset(source)
    return _Provider(source)


def table(source: Source) -> "datafusion.Table":
    """For a session that has been prepared."""
    import datafusion

    return datafusion.Table(_readable(source))


def register(context: "datafusion.SessionContext", name: str, source: Source) -> None:
    prepare(context)
    readable = _readable(source)
    if isinstance(readable, _Provider):
        context.register_table(name, readable)
    else:
        context.register_dataset(name, readable)
