#include "files.h"

#include "duckdb/common/file_system.hpp"
#include "duckdb/common/local_file_system.hpp"
#include "duckdb/main/settings.hpp"

namespace lakescan {
namespace {

FileSystem &file_system(void *state) {
    return *static_cast<FileSystem *>(state);
}

lakescan_status open_file(void *state, const char *location, void **file, lakescan_error *error) {
    return guarded(error, [&] {
        const auto flags = FileFlags::FILE_FLAGS_READ | FileFlags::FILE_FLAGS_PARALLEL_ACCESS;
        if (!file_system(state).FileExists(location)) {
            return LAKESCAN_NOT_FOUND;
        }
        *file = file_system(state).OpenFile(location, flags).release();
        return LAKESCAN_OK;
    });
}

lakescan_status file_size(void *, void *file, int64_t *size, lakescan_error *error) {
    return guarded(error, [&] {
        *size = int64_t(static_cast<FileHandle *>(file)->GetFileSize());
        return LAKESCAN_OK;
    });
}

lakescan_status read_file(void *, void *file, int64_t offset, size_t length, void *out,
                          lakescan_error *error) {
    return guarded(error, [&] {
        static_cast<FileHandle *>(file)->Read(out, length, offset);
        return LAKESCAN_OK;
    });
}

void close_file(void *, void *file) {
    delete static_cast<FileHandle *>(file);
}

lakescan_status list_folder(void *state, const char *folder, lakescan_io_visitor visit,
                            void *visitor, lakescan_error *error) {
    return guarded(error, [&] {
        auto &files = file_system(state);
        vector<std::pair<string, bool>> entries;
        const auto add = [&](const string &name, bool is_folder) {
            entries.emplace_back(name, is_folder);
        };
        lakescan_status status = files.ListFiles(folder, add) ? LAKESCAN_OK : LAKESCAN_NOT_FOUND;
        for (idx_t index = 0; index < entries.size() && status == LAKESCAN_OK; index++) {
            const auto &[name, is_folder] = entries[index];
            if (is_folder) {
                status = visit(visitor, name.c_str(), -1, 0);
            } else if (const auto file = files.GetStatsIfExists(files.JoinPath(folder, name))) {
                status = visit(visitor, name.c_str(), file->file_size,
                               file->last_modification_time.value / Interval::MICROS_PER_MSEC);
            }
        }
        return status;
    });
}

} // namespace

bool restricts_files(ClientContext &context) {
    auto &files = FileSystem::GetFileSystem(*context.db);
    return !Settings::Get<EnableExternalAccessSetting>(context) ||
           files.SubSystemIsDisabled("LocalFileSystem") ||
           files.SubSystemIsDisabled("HTTPFileSystem") || files.SubSystemIsDisabled("S3FileSystem");
}

lakescan_io duckdb_files(ClientContext &context) {
    auto &files = FileSystem::GetFileSystem(*context.db);
    return {sizeof(lakescan_io), &files, open_file, file_size, read_file, close_file, list_folder};
}

} // namespace lakescan
