/* What Hudi's reader does and this one does not. Each is refused by name, never approximated. */
#ifndef LS_TABLE_HUDI_REFUSALS_H
#define LS_TABLE_HUDI_REFUSALS_H

#include "base/error.h"

typedef enum ls_hudi_refusal {
    LS_HUDI_TABLE_VERSION,
    LS_HUDI_TABLE_LAYOUT,
    LS_HUDI_BASE_FORMAT,
    LS_HUDI_BOOTSTRAP,
    LS_HUDI_EXTERNAL_FILES,
    LS_HUDI_SCHEMA_ON_READ,
    LS_HUDI_CUSTOM_MERGE,
    LS_HUDI_PARTIAL_UPDATE_MODE,
    LS_HUDI_KEYLESS_MERGE,
    LS_HUDI_KRYO_DELETES,
    LS_HUDI_BLOCK_FORMAT,
    LS_HUDI_HFILE_FEATURE,
    LS_HUDI_SORTED_OUTPUT,
    LS_HUDI_RANGE_WITHOUT_META,
    LS_HUDI_CHANGES_WITHOUT_CDC
} ls_hudi_refusal;

/* Adds the feature's name to a message that says where it was met. */
void ls_hudi_name_refusal(ls_hudi_refusal refusal, ls_error *error);

#define LS_HUDI_REFUSE(error, refusal, ...)                                                        \
    (ls_error_set((error), LAKESCAN_UNSUPPORTED, __VA_ARGS__),                                     \
     ls_hudi_name_refusal((refusal), (error)), LAKESCAN_UNSUPPORTED)

#endif
