#include "table/hudi/timestamps.h"

#include "file/parquet/relabel.h"
#include "table/hudi/records.h"

enum { MILLISECONDS = 3, MICROSECONDS = 6 };

/* The type that older writers stored in place of this one; null if they made no mistake. */
static ls_type wrong_label(ls_type declared) {
    if (declared.kind == LS_TIMESTAMP_TZ && declared.scale == MILLISECONDS) {
        return (ls_type){LS_TIMESTAMP_TZ, 0, MICROSECONDS};
    }
    const bool local = declared.kind == LS_TIMESTAMP && declared.scale <= MICROSECONDS;
    return (ls_type){.kind = local ? LS_INT64 : LS_NULL};
}

bool ls_hudi_may_mislabel(const ls_field *declared) {
    bool may = wrong_label(declared->type).kind != LS_NULL;
    for (size_t i = 0; !may && i < declared->child_count; i++) {
        may = ls_hudi_may_mislabel(&declared->children[i]);
    }
    return may;
}

static ls_hudi_repair repair_leaf(ls_type declared, ls_field *stored, ls_file *file) {
    const ls_type wrong = wrong_label(declared);
    if (wrong.kind == LS_NULL || !ls_type_equal(stored->type, wrong)) {
        return LS_HUDI_NO_REPAIR;
    }
    if (!file || strcmp(file->format->name, "avro") == 0) {
        stored->type = declared;
    } else if (strcmp(file->format->name, "parquet") == 0) {
        ls_parquet_relabel(file, stored, declared);
    } else {
        return LS_HUDI_NO_REPAIR;
    }
    return LS_HUDI_PLAIN_REPAIR;
}

ls_hudi_repair ls_hudi_repair_timestamps(const ls_field *declared, ls_field *stored,
                                         ls_file *file) {
    ls_hudi_repair repair = LS_HUDI_NO_REPAIR;
    if (!ls_type_is_nested(declared->type)) {
        return repair_leaf(declared->type, stored, file);
    }
    if (stored->type.kind != declared->type.kind || stored->refusal) {
        return repair;
    }
    if (declared->type.kind == LS_STRUCT) {
        for (size_t i = 0; i < declared->child_count; i++) {
            const ls_field *child = &declared->children[i];
            const ls_field *found = ls_hudi_may_mislabel(child)
                                        ? ls_hudi_child(stored, ls_slice_of(child->name))
                                        : NULL;
            if (found) {
                const ls_hudi_repair inner = ls_hudi_repair_timestamps(
                    child, &stored->children[found - stored->children], file);
                repair = LS_MAX(repair, inner);
            }
        }
        return repair;
    }
    if (declared->type.kind == LS_LIST) {
        repair = ls_hudi_repair_timestamps(declared->children, stored->children, file);
    } else if (stored->children->child_count == 2) {
        repair = ls_hudi_repair_timestamps(&declared->children->children[1],
                                           &stored->children->children[1], file);
    }
    return repair == LS_HUDI_NO_REPAIR ? repair : LS_HUDI_REPEATED_REPAIR;
}
