"""Just enough of the C API, through ctypes, to hand a scan to Arrow's consumers."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import ExitStack
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import pyarrow as pa

CAPSULE_NAME = b"arrow_array_stream"
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


class Error(ctypes.Structure):
    _fields_ = (("code", c_int), ("phase", c_int), ("message", ctypes.c_char * 2040))


class LibraryError(RuntimeError):
    def __init__(self, error: Error):
        super().__init__(error.message.decode())
        self.code: int = error.code


class Stream(ctypes.Structure):
    _fields_ = tuple(
        (name, c_void_p)
        for name in ("get_schema", "get_next", "get_last_error", "release", "private_data")
    )


class Array(ctypes.Structure):
    _fields_ = (("content", ctypes.c_int64 * 8), ("release", c_void_p), ("private_data", c_void_p))


class Library:
    """Releases every handle that it has made when it is closed."""

    def __init__(self, build: Path):
        self.functions = ctypes.CDLL(str(build / "liblakescan.so"))
        self.handles = ExitStack()

    def close(self) -> None:
        self.handles.close()

    def call(self, name: str, *arguments: Any) -> None:
        error = Error()
        if self.functions[f"lakescan_{name}"](*arguments, byref(error)):
            raise LibraryError(error)

    def make(self, name: str, *arguments: Any) -> c_void_p:
        handle = c_void_p()
        self.call(name, *arguments, byref(handle))
        self.handles.callback(self.functions[f"lakescan_{name.split('_')[0]}_release"], handle)
        return handle

    def options(self, **settings: Any) -> c_void_p:
        options = self.make("options_create")
        for key, value in settings.items():
            self.call("options_set", options, key.encode(), str(value).encode())
        return options

    def context(self, **settings: Any) -> c_void_p:
        return self.make("context_create", self.options(**settings))

    def scan(self, location: Path | str, **settings: Any) -> "Scan":
        table = self.make("table_open", self.context(**settings), os.fsencode(location), None)
        return Scan(self, self.make("scan_create", table, None))

    def scan_split(self, json: str, **settings: Any) -> "Scan":
        split = self.make("split_parse", json.encode(), c_size_t(len(json.encode())))
        arguments = self.context(**settings), byref(split), c_size_t(1), None
        return Scan(self, self.make("scan_create_from_splits", *arguments))


class Scan:
    def __init__(self, library: Library, handle: c_void_p):
        self.library = library
        self.handle = handle

    def stream(self) -> Stream:
        stream = Stream()
        self.library.call("scan_stream", self.handle, byref(stream))
        self.library.handles.callback(release_stream, stream)
        return stream

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return new_capsule(ctypes.addressof(self.stream()), CAPSULE_NAME, None)

    def tasks(self, threads: int = 0) -> "Tasks":
        handle = c_void_p()
        self.library.call("scan_tasks", self.handle, c_size_t(threads), byref(handle))
        self.library.handles.callback(self.library.functions.lakescan_tasks_release, handle)
        return Tasks(self.library, handle)

    def splits(self) -> Iterator[str]:
        """The scan's plan, serialized."""
        library, plan, split = self.library, c_void_p(), c_void_p()
        library.call("scan_plan", self.handle, byref(plan))
        library.handles.callback(library.functions.lakescan_plan_release, plan)
        while True:
            library.call("plan_next", plan, byref(split))
            if not split:
                return
            text = c_void_p()
            library.call("split_serialize", split, byref(text))
            library.functions.lakescan_split_release(split)
            library.handles.callback(library.functions.lakescan_free, text)
            yield ctypes.string_at(text).decode()

    def drain(self) -> None:
        """Reads to the end. Unlike a consumer's error, the one from here has the status."""
        stream, batch = self.stream(), Array()
        get_next = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)(stream.get_next)
        while get_next(byref(stream), byref(batch)) == 0 and batch.release:
            ctypes.CFUNCTYPE(None, c_void_p)(batch.release)(byref(batch))
        self.library.call("stream_error", byref(stream))

    def read(self) -> pa.Table:
        table = pa.table(self)
        table.validate(full=True)
        return table


class Tasks:
    def __init__(self, library: Library, handle: c_void_p):
        self.library = library
        self.handle = handle

    def __iter__(self) -> Iterator[tuple[int, pa.RecordBatchReader]]:
        """Each task that this thread takes, with its index."""
        while True:
            stream, index = Stream(), ctypes.c_int64()
            self.library.call("tasks_next", self.handle, byref(stream), byref(index))
            if not stream.release:
                return
            yield index.value, pa.RecordBatchReader._import_from_c(ctypes.addressof(stream))


def release_stream(stream: Stream) -> None:
    """A consumer that only wanted the schema leaves the stream where it was."""
    if stream.release:
        ctypes.CFUNCTYPE(None, c_void_p)(stream.release)(byref(stream))
