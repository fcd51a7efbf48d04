/* The ORC reader's entry points. */
#include "file/orc/orc.h"

#include "file/orc/column.h"

const ls_file_format ls_orc_format = {
    .name = "orc",
    .magic = "ORC",
    .open = ls_orc_open,
    .close = ls_orc_close,
    .midpoint = ls_orc_midpoint,
    .open_group = ls_orc_stripe_open,
    .close_group = ls_orc_stripe_close,
    .open_column = ls_orc_column_open,
    .close_column = ls_orc_column_close,
    .bounds = ls_orc_column_bounds,
    .add_probe = ls_orc_column_add_probe,
    .add_dictionary = ls_orc_column_add_dictionary,
    .page_bounds = ls_orc_column_page_bounds,
    .read = ls_orc_column_read,
    .want_group = ls_orc_stripe_want,
    .want_index = ls_orc_column_want_index,
    .want_rows = ls_orc_column_want_rows,
};
