#include "catalog/unity/columns.h"

#include <stdlib.h>

#include "catalog/hive_type.h"

typedef struct column {
    const ls_json *info;
    bool partition;
    int64_t rank; /* among the partition columns, or among the others */
    size_t index; /* in the reply */
} column;

static int compare_columns(const void *a, const void *b) {
    const column *left = a;
    const column *right = b;
    if (left->partition != right->partition) {
        return left->partition ? 1 : -1;
    }
    if (left->rank != right->rank) {
        return left->rank < right->rank ? -1 : 1;
    }
    return (left->index > right->index) - (left->index < right->index);
}

ls_status ls_unity_take_columns(const ls_json *list, ls_catalog_table *table, ls_error *error) {
    if (list && list->kind != LS_JSON_ARRAY) {
        return LS_FAIL(error, LAKESCAN_IO, "its columns are not a list");
    }
    const size_t count = list ? list->count : 0;
    column *columns = LS_ARENA_NEW(&table->arena, column, count);
    ls_field *fields = LS_ARENA_NEW(&table->arena, ls_field, count);
    LS_TRY_ALLOCATE(columns && fields, error);
    size_t index = 0;
    for (const ls_json *info = ls_json_members(list, LS_JSON_ARRAY); info;
         info = info->next, index++) {
        const int64_t level = ls_json_integer(ls_json_get(info, "partition_index"), -1);
        columns[index] =
            (column){info, level >= 0,
                     level >= 0 ? level : ls_json_integer(ls_json_get(info, "position"), 0), index};
        table->entry.partition_column_count += level >= 0;
    }
    qsort(columns, count, sizeof *columns, compare_columns);
    for (size_t i = 0; i < count; i++) {
        const ls_slice name = ls_json_get_string(columns[i].info, "name");
        const ls_slice type = ls_json_get_string(columns[i].info, "type_text");
        if (name.length == 0 || type.length == 0) {
            return LS_FAIL(error, LAKESCAN_IO, "it has a column without a name or a type_text");
        }
        LS_TRY(ls_hive_type_parse(name, type, true, &table->arena, &fields[i], error));
    }
    table->entry.columns = fields;
    table->entry.column_count = count;
    return LAKESCAN_OK;
}
