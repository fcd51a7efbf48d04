#include "file/parquet/plain.h"

#include "file/parquet/column.h"
#include "file/parquet/statistics.h"

static const char *find_oddity(const ls_parquet_column *column, ls_codec codec) {
    const ls_parquet_leaf *leaf = column->leaf;
    if (leaf->physical == LS_PHYSICAL_INT96) {
        return "it is stored as INT96";
    }
    /* Bounds that reach into it are not given. */
    if (leaf->rebase && !ls_parquet_chunk_bounds(&column->base).has_min) {
        return "it may be in the hybrid calendar";
    }
    if (column->file->short_chunks || column->file->always_compressed ||
        codec == LS_CODEC_LZ4_HADOOP) {
        return "its writer's pages depart from the format";
    }
    if (column->chunk.rare_encoding) {
        return "it has an encoding that not every reader knows";
    }
    return ls_parquet_chunk_is_believed(&column->base) ? NULL : "its statistics are in doubt";
}

ls_status ls_parquet_check_plain(ls_column *column, bool first, ls_error *error) {
    ls_parquet_column *self = (ls_parquet_column *)column;
    ls_codec codec = LS_CODEC_NONE;
    LS_TRY(ls_parquet_chunk_codec(&self->chunk, &codec, error));
    const char *oddity = find_oddity(self, codec);
    if (oddity) {
        return LS_UNSUPPORTED(error, "%s", oddity);
    }
    /* A writer gives all of a file's pages a checksum, or none. */
    if (first) {
        LS_TRY(ls_pages_peek(&self->pages, error));
        if (self->pages.header.has_checksum) {
            return LS_UNSUPPORTED(error, "it has checksums, which not every reader verifies");
        }
    }
    return LAKESCAN_OK;
}
