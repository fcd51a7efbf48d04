// lakescan's C API for C++: handles that release themselves, and errors as DuckDB's exceptions.
#pragma once

#include <memory>

#include "duckdb.hpp"
#include "duckdb/common/arrow/arrow_wrapper.hpp"
// After DuckDB's own declaration of Arrow's structures, which has the same guards.
#include "lakescan/lakescan.h"

namespace lakescan {

using namespace duckdb;

// Shared, since a plan and its copies hold the same scans and filters.
template <class T> using Handle = std::shared_ptr<T>;
using Scan = Handle<lakescan_scan>;
using Filter = Handle<lakescan_filter>;

// In order: the last value of a setting holds.
using SettingList = vector<std::pair<string, string>>;

[[noreturn]] void raise(const lakescan_error &error);

// Calls a function of the library whose last parameter is the error.
template <class Function, class... Arguments> void call(Function function, Arguments... arguments) {
    lakescan_error error;
    if (function(arguments..., &error) != LAKESCAN_OK) {
        raise(error);
    }
}

// The same for one that hands out a handle.
template <class T, class Function, class... Arguments>
Handle<T> create(void (*release)(T *), Function function, Arguments... arguments) {
    T *handle = nullptr;
    call(function, arguments..., &handle);
    return Handle<T>(handle, release);
}

// The reverse, for a callback: no exception may pass through the library.
template <class Body> lakescan_status guarded(lakescan_error *error, Body body) noexcept {
    try {
        return body();
    } catch (const std::exception &exception) {
        const ErrorData data(exception);
        snprintf(error->message, sizeof error->message, "%s", data.RawMessage().c_str());
        switch (data.Type()) {
        case ExceptionType::PERMISSION: return LAKESCAN_DENIED;
        case ExceptionType::INTERRUPT: return LAKESCAN_CANCELLED;
        case ExceptionType::OUT_OF_MEMORY: return LAKESCAN_OUT_OF_MEMORY;
        default: return LAKESCAN_IO;
        }
    }
}

Handle<lakescan_options> options_of(const SettingList &settings);

string format_filter(const Filter &filter);

} // namespace lakescan
