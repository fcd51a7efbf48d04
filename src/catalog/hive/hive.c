/* Hive's metastore, over Thrift. Each question has a connection of its own, so threads and forked
 * children share nothing. The ids are those of Hive's hive_metastore.thrift. */
#include "catalog/hive/thrift.h"
#include "catalog/metastore/table.h"
#include "store/net/url.h"
#include "store/remote/stores.h"

#define SCHEME "thrift://"

enum { PARTITIONS_PER_CALL = 300, INSERT_ONLY_TABLES = 2 };

static const ls_thrift_field COLUMN[] = {{1, "Name", NULL}, {2, "Type", NULL}, {0}};
static const ls_thrift_field SERDE[] = {
    {2, "SerializationLibrary", NULL}, {3, "Parameters", NULL}, {0}};
static const ls_thrift_field STORAGE[] = {{1, "Columns", COLUMN},
                                          {2, "Location", NULL},
                                          {3, "InputFormat", NULL},
                                          {7, "SerdeInfo", SERDE},
                                          {0}};
static const ls_thrift_field TABLE[] = {
    {1, "Name", NULL},       {7, "StorageDescriptor", STORAGE}, {8, "PartitionKeys", COLUMN},
    {9, "Parameters", NULL}, {12, "TableType", NULL},           {0}};
static const ls_thrift_field TABLE_RESULT[] = {{1, "Table", TABLE}, {0}};
static const ls_thrift_field PLACE[] = {{2, "Location", NULL}, {0}};
static const ls_thrift_field PARTITION[] = {
    {1, "Values", NULL}, {6, "StorageDescriptor", PLACE}, {0}};
static const ls_thrift_field EXCEPTION[] = {{1, "message", NULL}, {0}};

typedef struct server {
    const char *host;
    const char *port;
} server;

typedef struct hive {
    ls_catalog base;
    server *servers; /* any of them will do */
    size_t server_count;
} hive;

typedef struct session {
    ls_hive_connection connection;
    ls_text call;
    bool unknown; /* the server lacks the last call's method */
    ls_arena arena;
    ls_error *error;
} session;

/* Ends the call and makes it. `missing` is the id of its NoSuchObjectException, or 0. */
static ls_status ask(session *self, const ls_thrift_field *fields, int16_t missing, ls_arena *arena,
                     const ls_json **value) {
    const ls_thrift_field outcomes[] = {{0, "value", fields},
                                        {1, missing == 1 ? "missing" : "failure", EXCEPTION},
                                        {2, missing == 2 ? "missing" : "failure", EXCEPTION},
                                        {3, "failure", EXCEPTION},
                                        {0}};
    const ls_json *result = NULL;
    ls_thrift_end(&self->call);
    LS_TRY(ls_thrift_call(&self->connection, &self->call, outcomes, arena, &result, &self->unknown,
                          self->error));
    *value = ls_json_get(result, "value");
    if (*value) {
        return LAKESCAN_OK;
    }
    const ls_slice message = ls_json_get_string(result->first, "message");
    return ls_json_get(result, "missing")
               ? LS_FAIL(self->error, LAKESCAN_NOT_FOUND, "not found (%.*s)",
                         LS_SLICE_SHOWN(message))
               : LS_FAIL(self->error, LAKESCAN_IO, "the call failed: %.*s",
                         LS_SLICE_SHOWN(message));
}

static ls_status ask_for_list(session *self, const ls_thrift_field *fields, int16_t missing,
                              ls_arena *arena, const ls_json **list) {
    LS_TRY(ask(self, fields, missing, arena, list));
    return (*list)->kind == LS_JSON_ARRAY
               ? LAKESCAN_OK
               : LS_FAIL(self->error, LAKESCAN_IO, "its reply is no list");
}

/* The setting is USER:GROUP, as in pyiceberg. The server takes it on trust. */
static ls_status introduce(session *self, const char *identity) {
    const ls_json *reply = NULL;
    const ls_slice user = {identity, strcspn(identity, ":")};
    const bool grouped = identity[user.length];
    const ls_json *group =
        &(ls_json){LS_JSON_STRING, .text = ls_slice_of(identity + user.length + grouped)};
    ls_thrift_start_call("set_ugi", &self->call);
    ls_thrift_add_string(1, user, &self->call);
    ls_thrift_add_strings(2, &group, grouped, &self->call);
    return ask(self, NULL, 0, &self->arena, &reply);
}

static void end_session(session *self) {
    ls_hive_disconnect(&self->connection);
    ls_text_free(&self->call);
    ls_arena_free(&self->arena);
}

/* Only after success must it be ended. */
static ls_status start_session(const hive *catalog, const ls_runtime *runtime, session *self,
                               ls_error *error) {
    const char *identity = runtime->stores->given.values[LS_CATALOG_HIVE_USER];
    *self = (session){.error = error};
    ls_status status = LAKESCAN_IO;
    for (size_t i = 0; status == LAKESCAN_IO && i < catalog->server_count; i++) {
        status = ls_hive_connect(&self->connection, runtime, catalog->servers[i].host,
                                 catalog->servers[i].port, error);
    }
    LS_TRY(status);
    status = identity ? introduce(self, identity) : LAKESCAN_OK;
    if (status != LAKESCAN_OK) {
        end_session(self);
    }
    return status;
}

static ls_status list_names(session *self, ls_catalog_listing *listing) {
    const ls_json *names = NULL;
    ls_thrift_start_call(listing->tables ? "get_all_tables" : "get_all_databases", &self->call);
    if (listing->tables) {
        ls_thrift_add_string(1, listing->parent->levels[0], &self->call);
    }
    LS_TRY(ask_for_list(self, NULL, 0, &self->arena, &names));
    for (const ls_json *name = names->first; name; name = name->next) {
        LS_TRY(ls_catalog_listing_add(listing, ls_json_string(name), self->error));
    }
    if (!listing->tables || names->count > 0) {
        return LAKESCAN_OK;
    }
    /* A database that does not exist has no tables either. */
    ls_thrift_start_call("get_database", &self->call);
    ls_thrift_add_string(1, listing->parent->levels[0], &self->call);
    return ask(self, NULL, 1, &self->arena, &names);
}

static ls_status list_hive(ls_catalog *catalog, const ls_runtime *runtime,
                           ls_catalog_listing *listing, ls_error *error) {
    session self;
    LS_TRY(start_session((hive *)catalog, runtime, &self, error));
    const ls_status status = list_names(&self, listing);
    end_session(&self);
    return status;
}

static void add_name(const ls_name *name, ls_text *call) {
    ls_thrift_add_string(1, name->levels[0], call);
    ls_thrift_add_string(2, name->levels[1], call);
}

/* Hive 2.3 added the one method, and 4.0.1 dropped the other. */
static ls_status get_table(session *self, const ls_name *name, const ls_json **record) {
    ls_thrift_start_call("get_table_req", &self->call);
    ls_thrift_start_struct(1, &self->call);
    add_name(name, &self->call);
    /* Without this capability, the server withholds a table that we would refuse by name. */
    ls_thrift_start_struct(3, &self->call);
    ls_thrift_add_int32_list(1, INSERT_ONLY_TABLES, &self->call);
    ls_thrift_end(&self->call);
    ls_thrift_end(&self->call);
    const ls_status status = ask(self, TABLE_RESULT, 2, &self->arena, record);
    if (!self->unknown) {
        *record = ls_json_get(*record, "Table");
        return status;
    }
    ls_thrift_start_call("get_table", &self->call);
    add_name(name, &self->call);
    return ask(self, TABLE, 2, &self->arena, record);
}

static ls_status add_batch(session *self, size_t count, ls_arena *arena, ls_catalog_table *table) {
    const ls_json *partitions = NULL;
    LS_TRY(ask_for_list(self, PARTITION, 2, arena, &partitions));
    if (partitions->count != count) {
        return LS_FAIL(self->error, LAKESCAN_IO, "its partitions changed while they were fetched");
    }
    for (const ls_json *partition = partitions->first; partition; partition = partition->next) {
        LS_TRY(ls_metastore_add_partition(partition, table, self->error));
    }
    return LAKESCAN_OK;
}

/* get_partitions would need one reply for all, which servers limit. */
static ls_status add_partitions(session *self, const ls_name *name, ls_catalog_table *table) {
    const ls_json *names = NULL;
    ls_thrift_start_call("get_partition_names", &self->call);
    add_name(name, &self->call);
    ls_thrift_add_int16(3, -1, &self->call);
    LS_TRY(ask_for_list(self, NULL, 0, &self->arena, &names));
    ls_arena batch = {0};
    ls_status status = LAKESCAN_OK;
    const ls_json *next = names->first;
    for (size_t done = 0; status == LAKESCAN_OK && next; done += PARTITIONS_PER_CALL) {
        const size_t count = LS_MIN(names->count - done, PARTITIONS_PER_CALL);
        ls_thrift_start_call("get_partitions_by_names", &self->call);
        add_name(name, &self->call);
        ls_thrift_add_strings(3, &next, count, &self->call);
        status = add_batch(self, count, &batch, table);
        ls_arena_reset(&batch);
    }
    ls_arena_free(&batch);
    return status;
}

static ls_status load(session *self, const ls_name *name, ls_catalog_table *table) {
    const ls_json *record = NULL;
    LS_TRY(get_table(self, name, &record));
    if (!record) {
        return LS_FAIL(self->error, LAKESCAN_IO, "its reply has no table");
    }
    LS_TRY(ls_metastore_describe(record, table, self->error));
    return table->entry.lists_partitions ? add_partitions(self, name, table) : LAKESCAN_OK;
}

static ls_status find_in_hive(ls_catalog *catalog, const ls_runtime *runtime, const ls_name *name,
                              ls_catalog_table *table, ls_error *error) {
    session self;
    LS_TRY(start_session((hive *)catalog, runtime, &self, error));
    const ls_status status = load(&self, name, table);
    end_session(&self);
    return status;
}

static ls_status add_server(hive *catalog, ls_slice text, ls_error *error) {
    ls_arena *arena = &catalog->base.arena;
    const bool is_thrift = ls_slice_starts_ignoring_case(text, ls_slice_of(SCHEME));
    const size_t skipped = is_thrift ? strlen(SCHEME) : 0;
    /* The rest is as in any URL. */
    const char *like =
        ls_arena_format(arena, "http://%.*s", (int)(text.length - skipped), text.data + skipped);
    catalog->servers =
        ls_arena_grow(arena, catalog->servers, catalog->server_count, sizeof(server));
    LS_TRY_ALLOCATE(like && catalog->servers, error);
    ls_url url;
    if (!is_thrift || !ls_url_parse(like, &url) || url.path.length > 1 || strpbrk(like, "?#")) {
        return LS_INVALID(error, "a Hive metastore is named as " SCHEME "HOST:PORT");
    }
    const char *end = url.authority.data + url.authority.length;
    const char *port = url.host.data + url.host.length + 1;
    const bool bracketed = *url.host.data == '[';
    server *added = &catalog->servers[catalog->server_count++];
    added->host = ls_arena_copy(
        arena, (ls_slice){url.host.data + bracketed, url.host.length - 2 * (size_t)bracketed});
    added->port =
        port < end ? ls_arena_copy(arena, (ls_slice){port, (size_t)(end - port)}) : "9083";
    LS_TRY_ALLOCATE(added->host && added->port, error);
    return LAKESCAN_OK;
}

static ls_status open_hive(ls_catalog *catalog, const ls_runtime *runtime, const char *url,
                           ls_error *error) {
    const char *rest = url;
    do {
        rest += strspn(rest, ", ");
        LS_TRY(add_server((hive *)catalog, ls_next_word(&rest, ", "), error));
    } while (rest[strspn(rest, ", ")]);
    catalog->url = ls_arena_copy(&catalog->arena, ls_slice_of(url));
    LS_TRY_ALLOCATE(catalog->url, error);
    if (ls_store_options_has(&runtime->stores->given, LS_CATALOG_KERBEROS)) {
        return LS_UNSUPPORTED(error, "Kerberos (hive.kerberos-authentication) is not supported");
    }
    session self;
    LS_TRY(start_session((hive *)catalog, runtime, &self, error));
    end_session(&self);
    return LAKESCAN_OK;
}

const ls_catalog_kind ls_hive_catalog = {
    .size = sizeof(hive),
    .table_size = sizeof(ls_catalog_table),
    .depth = 1,
    .open = open_hive,
    .list = list_hive,
    .find = find_in_hive,
};
