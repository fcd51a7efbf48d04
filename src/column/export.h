/* Schemas and arrays out through Arrow's C data interface. */
#ifndef LS_COLUMN_EXPORT_H
#define LS_COLUMN_EXPORT_H

#include "column/layout.h"

/* Leaves out hidden columns unless `with_hidden`. */
ls_status ls_export_schema(const ls_field *schema, ls_layouts layouts, bool with_hidden,
                           struct ArrowSchema *out, ls_error *error);

/* Copies no data. The buffers leave their account, and live until the consumer releases them. */
ls_status ls_export_array(ls_array *array, struct ArrowArray *out, ls_error *error);

#endif
