/* Parquet's variant binary encoding, shown as JSON. */
#ifndef LS_COLUMN_VARIANT_JSON_H
#define LS_COLUMN_VARIANT_JSON_H

#include "base/text.h"

/* Neither slice is trusted. After a failure, part of the value may have been appended. */
ls_status ls_variant_add_json(ls_text *out, ls_slice metadata, ls_slice value, ls_error *error);

#endif
