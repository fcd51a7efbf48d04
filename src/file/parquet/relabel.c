#include "file/parquet/relabel.h"

#include "file/parquet/footer.h"

void ls_parquet_relabel(ls_file *file, ls_field *field, ls_type type) {
    const ls_parquet_schema *schema = &((ls_parquet_file *)file)->schema;
    ls_parquet_leaf *leaf = &schema->leaves[schema->nodes[field->origin].leaf];
    if (leaf->physical == LS_PHYSICAL_INT64) {
        field->type = leaf->type = type;
    }
}
