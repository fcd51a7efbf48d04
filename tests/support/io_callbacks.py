"""A folder behind the caller's own file access, one call of which can be made to fail."""

import ctypes
import os
import threading
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_int64, c_size_t, c_void_p

OK, NOT_FOUND, FAILED = 0, 2, 7
ROOT = b"mock://files"
Visitor = CFUNCTYPE(c_int, c_void_p, c_char_p, c_int64, c_int64)


class Io(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("state", c_void_p),
        ("open", CFUNCTYPE(c_int, c_void_p, c_char_p, POINTER(c_void_p), c_void_p)),
        ("size", CFUNCTYPE(c_int, c_void_p, c_void_p, POINTER(c_int64), c_void_p)),
        ("read_at", CFUNCTYPE(c_int, c_void_p, c_void_p, c_int64, c_size_t, c_void_p, c_void_p)),
        ("close", CFUNCTYPE(None, c_void_p, c_void_p)),
        ("list", CFUNCTYPE(c_int, c_void_p, c_char_p, Visitor, c_void_p, c_void_p)),
    )


class Files:
    def __init__(self, folder, failing_call):
        self.folder = bytes(folder)
        self.failing_call = failing_call
        self.calls = 0
        self.threads = set()
        self.open_files = set()
        functions = [kind(self.watched(getattr(self, name))) for name, kind in Io._fields_[2:]]
        self.io = Io(ctypes.sizeof(Io), None, *functions)

    def watched(self, function):
        def call(_state, *arguments):
            self.threads.add(threading.get_ident())
            if function == self.close:
                return function(*arguments)
            self.calls += 1
            try:
                return FAILED if self.calls == self.failing_call else function(*arguments) or OK
            except (FileNotFoundError, NotADirectoryError):
                return NOT_FOUND

        return call

    def open(self, location, file, _error):
        file[0] = os.open(self.folder + location.removeprefix(ROOT), os.O_RDONLY)
        self.open_files.add(file[0])

    def size(self, file, size, _error):
        size[0] = os.fstat(file).st_size

    def read_at(self, file, offset, length, out, _error):
        content = os.pread(file, length, offset)
        ctypes.memmove(out, content, len(content))
        return OK if len(content) == length else FAILED

    def close(self, file):
        self.open_files.remove(file)
        os.close(file)

    def list(self, folder, visit, state, _error):
        for entry in [*os.scandir(self.folder + folder.removeprefix(ROOT))]:
            if status := visit(
                state, entry.name, -1 if entry.is_dir() else entry.stat().st_size, 0
            ):
                return status
        return OK
