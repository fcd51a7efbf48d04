/* Table metadata files: what their names say, and reading one. */
#ifndef LS_TABLE_ICEBERG_METADATA_FILE_H
#define LS_TABLE_ICEBERG_METADATA_FILE_H

#include "base/json.h"
#include "base/runtime.h"

#define LS_ICEBERG_METADATA_FOLDER "metadata"

/* The name without its extensions; no data unless it is a metadata file's. */
ls_slice ls_iceberg_metadata_stem(const char *name);

bool ls_iceberg_is_metadata_file(const char *location);

/* The number in the stem "v12" or "00012-anything", else -1. */
int64_t ls_iceberg_metadata_number(ls_slice stem);

/* `*root` lives in `parser`. */
ls_status ls_iceberg_read_metadata(const ls_runtime *runtime, const char *location,
                                   ls_json_parser *parser, const ls_json **root, ls_error *error);

#endif
