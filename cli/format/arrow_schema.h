/* The Schema table of Arrow's IPC format. */
#ifndef CLI_FORMAT_ARROW_SCHEMA_H
#define CLI_FORMAT_ARROW_SCHEMA_H

#include "format/column.h"

/* Adds the table to a flatbuffer and returns its position. Only top-level columns may have a
 * dictionary; its id is the column's index. */
size_t cli_arrow_add_schema(ls_text *flat, const cli_column *schema);

#endif
