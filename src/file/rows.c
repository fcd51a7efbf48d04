#include "file/rows.h"

#include "column/select.h"

/* Makes a chain from depth `first` down that shares the buffers of `array`. */
static ls_status link_up(const ls_field *parent, const ls_array *array, const ls_leaf *leaf,
                         size_t first, ls_array **link, ls_error *error) {
    size_t depth = 0;
    for (; depth < first; parent = leaf->path[depth++]) {
        array = array->children[leaf->path[depth] - parent->children];
    }
    do {
        array = array->children[leaf->path[depth] - parent->children];
        parent = leaf->path[depth++];
        LS_TRY(ls_array_share(array, depth < leaf->depth, link, error));
        link = (*link)->children;
    } while (depth < leaf->depth);
    return LAKESCAN_OK;
}

ls_status ls_rows_take(const ls_file *file, const ls_array *rows, const ls_leaf *leaf,
                       const ls_batch_range *range, ls_array **chain, ls_error *error) {
    /* Rows can only be selected from the top. */
    LS_TRY(
        link_up(&file->schema, rows, leaf, range->selection ? 0 : leaf->first_built, chain, error));
    if (range->selection) {
        ls_array *selected = NULL;
        LS_TRY(ls_array_filter(file->runtime, *chain, range->selection, range->selected, &selected,
                               error));
        ls_array_replace(chain, selected);
        for (size_t depth = 0; depth < leaf->first_built; depth++) {
            ls_array_replace(chain, ls_array_retain((*chain)->children[0]));
        }
    }
    return LAKESCAN_OK;
}

ls_bounds ls_rows_bounds(const ls_column *column) {
    (void)column;
    return ls_bounds_unknown();
}

ls_status ls_rows_add_nothing(ls_column *column, ls_bounds *bounds, ls_error *error) {
    (void)column;
    (void)bounds;
    (void)error;
    return LAKESCAN_OK;
}

ls_status ls_rows_page_bounds(ls_column *column, ls_page_bounds **pages, size_t *count,
                              ls_error *error) {
    (void)column;
    (void)error;
    *pages = NULL;
    *count = 0;
    return LAKESCAN_OK;
}
