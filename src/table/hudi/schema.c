#include "table/hudi/schema.h"

#include "base/location.h"
#include "file/avro/fields.h"
#include "table/added_columns.h"
#include "table/hudi/archive.h"
#include "table/hudi/commit.h"
#include "table/hudi/log.h"
#include "table/hudi/refusals.h"
#include "table/hudi/timestamps.h"

static const char *const META_COLUMNS[] = {LS_HUDI_COMMIT_TIME, "_hoodie_commit_seqno",
                                           LS_HUDI_RECORD_KEY,  LS_HUDI_PARTITION_PATH,
                                           "_hoodie_file_name", LS_HUDI_OPERATION};

enum { MOST_TYPES = 100000 };

typedef struct finder {
    const ls_runtime *runtime;
    ls_hudi_table *table;
    ls_arena *arena;   /* the table's */
    ls_slice text;     /* the Avro schema found so far */
    bool settled;      /* it is from a commit that can change the schema */
    const char *file;  /* the newest data file met; may be NULL */
    size_t types_left; /* named types can expand to exponentially many */
    ls_error *error;
} finder;

static bool is_record(ls_slice schema) {
    return ls_slice_starts_with(schema, "{");
}

/* A table service passes on the schema that it was started with, which may be stale by its end. */
static ls_status take_commit(finder *find, const ls_hudi_instant *instant, const ls_json *commit) {
    const ls_json *extra = ls_json_get(commit, "extraMetadata");
    const ls_slice schema = ls_json_get_string(extra, "schema");
    const bool service = ls_hudi_is_table_service(commit);
    if (ls_json_get_string(extra, "latest_schema").length > 0) {
        return LS_HUDI_REFUSE(find->error, LS_HUDI_SCHEMA_ON_READ, "instant %s has a latest_schema",
                              instant->time);
    }
    if (is_record(schema) && (!service || !find->text.data)) {
        find->text = (ls_slice){ls_arena_copy(find->arena, schema), schema.length};
        find->settled = !service;
        LS_TRY_ALLOCATE(find->text.data, find->error);
    }
    for (ls_hudi_stats stats = ls_hudi_stats_of(commit);
         !find->file && ls_hudi_stats_next(&stats);) {
        const ls_slice path = ls_json_get_string(stats.stat, "path");
        if (path.length > 0) {
            find->file = ls_arena_format(find->arena, "%s/%.*s", find->table->base.location,
                                         (int)path.length, path.data);
            LS_TRY_ALLOCATE(find->file, find->error);
        }
    }
    return LAKESCAN_OK;
}

static ls_status search_commits(finder *find) {
    const ls_hudi_table *table = find->table;
    const ls_hudi_timeline *timeline = &table->timeline;
    for (size_t i = timeline->write_count; !find->settled && i-- > 0;) {
        const ls_hudi_instant *instant = timeline->writes[i];
        /* A commit range that ends before the first commit has that one's columns. */
        if (!ls_hudi_view_has(&table->view, instant->time) && (table->newest || i > 0)) {
            continue;
        }
        if (instant->archived && find->text.data) {
            break;
        }
        ls_hudi_document commit = {0};
        ls_status status = ls_hudi_commit_read(find->runtime, instant, &commit, find->error);
        if (status == LAKESCAN_OK) {
            status = take_commit(find, instant, commit.root);
        }
        ls_hudi_document_free(&commit);
        LS_TRY(status);
    }
    return LAKESCAN_OK;
}

/* Spark reads a union of several types as a struct with a member for each. */
static ls_status open_unions(finder *find, ls_avro_type *type) {
    if (find->types_left-- == 0) {
        return LS_FAIL(find->error, LAKESCAN_LIMIT_EXCEEDED,
                       "the metadata table's schema has more than the limit of %d types",
                       MOST_TYPES);
    }
    if (type->kind == LS_AVRO_UNION && type->refusal) {
        const size_t count = type->member_count;
        *type =
            (ls_avro_type){LS_AVRO_RECORD, .members = type->members, .reads_as.kind = LS_STRUCT};
        for (size_t i = 0; i < count; i++) {
            if (type->members[i].type->kind != LS_AVRO_NULL) {
                ls_avro_member member = type->members[i];
                member.name = ls_arena_format(find->arena, "member%zu", type->member_count);
                LS_TRY_ALLOCATE(member.name, find->error);
                type->members[type->member_count++] = member;
            }
        }
    }
    for (size_t i = 0; type->kind != LS_AVRO_RECURSION && i < type->member_count; i++) {
        /* The schema is this file's own, so it may be changed. */
        ls_avro_type *member = (ls_avro_type *)type->members[i].type;
        if (member) {
            LS_TRY(open_unions(find, member));
        }
    }
    return LAKESCAN_OK;
}

/* To Avro a vector is plain bytes, so this looks at the JSON that `type` was parsed from. A named
 * type is shared by all that name it. */
static void refuse_vectors(const ls_json *json, const ls_avro_type *type) {
    if (!json || json->kind == LS_JSON_STRING) {
        return;
    }
    const ls_json *wrapped = ls_json_get(json, "type");
    const ls_json *members = json->kind == LS_JSON_ARRAY ? json : ls_json_get(json, "fields");
    if (type->kind == LS_AVRO_FIXED &&
        ls_slice_is(ls_json_get_string(json, "logicalType"), "vector")) {
        ((ls_avro_type *)type)->refusal = "its type, vector, is not supported";
    } else if (wrapped && wrapped->kind != LS_JSON_STRING) {
        refuse_vectors(wrapped, type);
    } else if (type->reads_as.kind == LS_MAP && ls_slice_is(ls_json_string(wrapped), "map")) {
        refuse_vectors(ls_json_get(json, "values"), type->members[0].type->members[1].type);
    } else if (type->kind == LS_AVRO_ARRAY) {
        refuse_vectors(ls_json_get(json, "items"), type->members[0].type);
    } else if (type->kind == LS_AVRO_RECORD || type->kind == LS_AVRO_UNION) {
        const ls_json *member = ls_json_members(members, LS_JSON_ARRAY);
        for (size_t i = 0; member && i < type->member_count; i++, member = member->next) {
            refuse_vectors(members == json ? member : ls_json_get(member, "type"),
                           type->members[i].type);
        }
    }
}

static ls_status parse(finder *find, ls_slice text, ls_field *fields) {
    ls_avro_schema schema;
    ls_hudi_document json = {0};
    LS_TRY(ls_avro_schema_parse(text, find->arena, &schema, find->error));
    const ls_status status =
        ls_hudi_document_parse(find->runtime, find->table->base.location, text, &json, find->error);
    if (status == LAKESCAN_OK) {
        refuse_vectors(json.root, schema.root);
    }
    ls_hudi_document_free(&json);
    LS_TRY(status);
    if (find->table->rules.mode == LS_HUDI_BY_METADATA_PAYLOAD) {
        LS_TRY(open_unions(find, (ls_avro_type *)schema.root));
    }
    LS_TRY(ls_avro_build_fields(&schema, find->arena, find->error));
    *fields = schema.fields;
    return LAKESCAN_OK;
}

static ls_status read_file_schema(finder *find, ls_field *fields) {
    const char *name = ls_location_name(find->file);
    const char *extension = strrchr(name, '.');
    ls_arena scratch = {0};
    ls_hudi_log log = {find->runtime, &scratch, .strict = true};
    ls_hudi_block base = {find->file, LS_HUDI_BASE_FILE,
                          .file_format = extension ? extension + 1 : ""};
    ls_file *file = NULL;
    ls_status status =
        name[0] == '.'
            ? ls_hudi_log_sweep(&log, find->file, 0, find->error)
            : ls_hudi_block_open(find->runtime, &base, &(ls_file_options){0}, &file, find->error);
    if (status == LAKESCAN_OK && file) {
        status = ls_file_table_schema(file, find->arena, fields) ? LAKESCAN_OK
                                                                 : LS_OUT_OF_MEMORY(find->error);
        file->format->close(file);
    }
    for (size_t i = log.count; status == LAKESCAN_OK && fields->child_count == 0 && i-- > 0;) {
        const ls_slice text = log.blocks[i].header[LS_HUDI_SCHEMA];
        status = is_record(text) ? parse(find, text, fields) : LAKESCAN_OK;
    }
    ls_hudi_log_free(&log);
    ls_arena_free(&scratch);
    return status;
}

/* Older files and partial updates can lack any field, and Spark's types are the table's. */
static void adapt(ls_field *field, bool nullable) {
    field->nullable = nullable;
    field->id = LS_NO_FIELD_ID;
    if (ls_type_is_timestamp(field->type)) {
        field->type.scale = 6;
    } else if (field->extension == LS_EXTENSION_UUID) {
        field->type = (ls_type){.kind = LS_STRING};
        field->extension = LS_EXTENSION_NONE;
    }
    for (size_t i = 0; field->extension != LS_EXTENSION_VARIANT && i < field->child_count; i++) {
        const bool entries = field->type.kind == LS_MAP;
        adapt(&field->children[i], !entries);
        if (entries) {
            field->children->children[0].nullable = false;
        }
    }
}

static bool is_meta_column(const char *name) {
    for (size_t i = 0; i < LS_COUNT(META_COLUMNS); i++) {
        if (strcmp(name, META_COLUMNS[i]) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_partition_column(const ls_hudi_table *table, const char *name) {
    for (size_t i = 0; i < table->partition_columns.count; i++) {
        if (strcmp(name, table->partition_columns.names[i]) == 0) {
            return true;
        }
    }
    return false;
}

/* They go last, and are strings unless the table was created with a schema. */
static ls_status add_dropped_columns(finder *find, ls_slice created, const ls_field *own) {
    const ls_hudi_names *names = &find->table->partition_columns;
    ls_field declared = {0};
    if (is_record(created)) {
        LS_TRY(parse(find, created, &declared));
    }
    for (size_t i = 0; i < names->count; i++) {
        const ls_field *known = ls_field_child(own, names->names[i]);
        known = known ? known : ls_field_child(&declared, names->names[i]);
        ls_add_column(&find->table->base.shape.schema, names->names[i],
                      known && !ls_type_is_nested(known->type) ? known->type
                                                               : (ls_type){.kind = LS_STRING});
    }
    return LAKESCAN_OK;
}

static ls_status assemble(finder *find, const ls_field *own, bool has_operation, ls_slice created) {
    ls_hudi_table *table = find->table;
    ls_field *root = &table->base.shape.schema;
    *root = ls_field_of("", (ls_type){.kind = LS_STRUCT});
    root->children = LS_ARENA_NEW(find->arena, ls_field,
                                  LS_COUNT(META_COLUMNS) + own->child_count +
                                      table->partition_columns.count + LS_ADDED_COLUMNS);
    LS_TRY_ALLOCATE(root->children, find->error);
    for (size_t i = 0; table->rules.meta_fields && i < LS_COUNT(META_COLUMNS) - !has_operation;
         i++) {
        ls_add_column(root, META_COLUMNS[i], (ls_type){.kind = LS_STRING});
    }
    for (size_t i = 0; i < own->child_count; i++) {
        const ls_field *column = &own->children[i];
        if (!is_meta_column(column->name) &&
            !(table->drops_partition_columns && is_partition_column(table, column->name))) {
            root->children[root->child_count++] = *column;
        }
    }
    if (table->drops_partition_columns) {
        LS_TRY(add_dropped_columns(find, created, own));
    }
    for (size_t i = 0; i < root->child_count; i++) {
        adapt(&root->children[i], true);
        root->children[i].partition = is_partition_column(table, root->children[i].name);
    }
    if (table->changes) {
        LS_TRY(ls_add_change_columns(root, find->error));
        /* The last is _commit_timestamp. */
        root->children[root->child_count - 1].refusal = table->clock.doubt;
    }
    ls_schema_number(root);
    return LAKESCAN_OK;
}

ls_status ls_hudi_schema_load(const ls_runtime *runtime, ls_hudi_table *table, ls_error *error) {
    finder find = {runtime, table, &table->base.arena, .types_left = MOST_TYPES, .error = error};
    const ls_slice created = ls_json_get_string(table->properties, "hoodie.table.create.schema");
    ls_field own = {.children = &table->base.shape.schema};
    ls_field stored = own;
    LS_TRY(search_commits(&find));
    find.text = find.text.data || !is_record(created) ? find.text : created;
    if (find.text.data) {
        LS_TRY(parse(&find, find.text, &own));
    }
    table->declared = ls_hudi_may_mislabel(&own) ? find.text.data : NULL;
    /* Only the files tell of _hoodie_operation. If that is all they are asked, they may fail. */
    if (find.file && (!find.text.data || table->rules.meta_fields)) {
        const ls_status status = read_file_schema(&find, &stored);
        const bool unreadable = status == LAKESCAN_NOT_FOUND || status == LAKESCAN_CORRUPT ||
                                status == LAKESCAN_UNSUPPORTED || status == LAKESCAN_LIMIT_EXCEEDED;
        if (!find.text.data || !unreadable) {
            LS_TRY(status);
        }
    }
    return assemble(&find, find.text.data ? &own : &stored,
                    ls_field_child(&own, LS_HUDI_OPERATION) ||
                        ls_field_child(&stored, LS_HUDI_OPERATION),
                    created);
}
