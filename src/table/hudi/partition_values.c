#include "table/hudi/partition_values.h"

#include "base/location.h"
#include "column/value_text.h"

/* Other key generators format or compute the path, so that it is not the column's value. */
static bool has_plain_paths(const ls_json *properties) {
    static const char *const PLAIN[] = {"SIMPLE",
                                        "SIMPLE_AVRO",
                                        "COMPLEX",
                                        "COMPLEX_AVRO",
                                        "org.apache.hudi.keygen.SimpleKeyGenerator",
                                        "org.apache.hudi.keygen.SimpleAvroKeyGenerator",
                                        "org.apache.hudi.keygen.ComplexKeyGenerator",
                                        "org.apache.hudi.keygen.ComplexAvroKeyGenerator"};
    const ls_slice type = ls_json_get_string(properties, "hoodie.table.keygenerator.type");
    const ls_slice class = ls_json_get_string(properties, "hoodie.table.keygenerator.class");
    for (size_t i = 0; i < LS_COUNT(PLAIN); i++) {
        if (ls_slice_is(class.length ? class : type, PLAIN[i])) {
            return !ls_hudi_flag(
                properties, "hoodie.datasource.write.slash.separated.date.partitioning", false);
        }
    }
    return false;
}

/* Gives the text of one column's folder. False where the properties leave two ways to read it. */
static bool decode_value(const ls_json *properties, const char *column, ls_slice folder,
                         ls_text *text) {
    const size_t name = strlen(column);
    const bool named =
        folder.length > name && ls_slice_starts_with(folder, column) && folder.data[name] == '=';
    const bool hive =
        ls_hudi_flag(properties, "hoodie.datasource.write.hive_style_partitioning", named);
    const bool encoded =
        ls_hudi_flag(properties, "hoodie.datasource.write.partitionpath.urlencode", false);
    if (named && hive) {
        folder = (ls_slice){folder.data + name + 1, folder.length - name - 1};
    }
    ls_text_clear(text);
    if (encoded) {
        ls_percent_decode(folder, text);
    } else {
        ls_text_append(text, folder.data, folder.length);
    }
    return named == hive && (encoded || !memchr(folder.data, '%', folder.length));
}

static bool is_written_plainly(ls_type type) {
    return type.kind == LS_STRING || type.kind == LS_BOOLEAN || type.kind == LS_DATE ||
           ls_type_is_integer(type);
}

static ls_status add_value(const ls_hudi_table *table, const char *name, ls_slice folder,
                           ls_text *text, ls_split *split, ls_error *error) {
    const ls_field *column = ls_field_child(&table->base.shape.schema, name);
    const bool certain = decode_value(table->properties, name, folder, text);
    const ls_slice value = ls_text_slice(text);
    LS_TRY(ls_text_check(text, error));
    if (!column) {
        return LAKESCAN_OK;
    }
    /* Not a mere hint: under a global index a record can stay in its folder while the stored value
     * changes. Spark gives the folder's, and a filter must agree with what is given. */
    ls_constant constant = {name, column->type,
                            .is_null = ls_slice_is(value, "__HIVE_DEFAULT_PARTITION__")};
    const bool parsed = constant.is_null || (ls_slice_is_utf8(value) &&
                                             ls_value_parse(column->type, value, table->clock.zone,
                                                            &constant.value) == LS_PARSED_EXACT);
    if (table->drops_partition_columns && !parsed) {
        return LS_CORRUPT(error, "the folder '%.*s' is no value of column %s, which is %s",
                          LS_SLICE_SHOWN(folder), name, ls_type_to_name(column->type).text);
    }
    /* The default partition takes empty strings too. Before Hudi 0.12 it was called "default". */
    const bool vague =
        column->type.kind == LS_STRING && (constant.is_null || ls_slice_is(value, "default"));
    return table->drops_partition_columns ||
                   (parsed && certain && !vague && is_written_plainly(column->type))
               ? ls_split_add_constant(split, constant, error)
               : LAKESCAN_OK;
}

ls_status ls_hudi_add_partition_values(const ls_hudi_table *table, const char *path,
                                       ls_split *split, ls_error *error) {
    const ls_hudi_names *columns = &table->partition_columns;
    const ls_constant whole = {LS_HUDI_PARTITION_PATH,
                               {.kind = LS_STRING},
                               .value.bytes = ls_slice_of(path),
                               .hint = true};
    size_t levels = *path != '\0';
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        levels++;
    }
    /* The images in CDC blocks have no meta fields. */
    if (table->rules.meta_fields && !table->changes) {
        LS_TRY(ls_split_add_constant(split, whole, error));
    }
    /* With one column, a slash can only be part of its value. */
    const bool matches = levels == columns->count || (columns->count == 1 && levels > 1);
    if (table->drops_partition_columns && !matches) {
        return LS_CORRUPT(error,
                          "the partition '%s' does not have a folder for each of %zu columns", path,
                          columns->count);
    }
    if (!table->drops_partition_columns && !(matches && has_plain_paths(table->properties))) {
        return LAKESCAN_OK;
    }
    ls_text text = {0};
    ls_status status = LAKESCAN_OK;
    for (size_t i = 0; status == LAKESCAN_OK && i < columns->count; i++) {
        const ls_slice folder = {path, columns->count == 1 ? strlen(path) : strcspn(path, "/")};
        status = add_value(table, columns->names[i], folder, &text, split, error);
        path += folder.length + (path[folder.length] == '/');
    }
    ls_text_free(&text);
    return status;
}
