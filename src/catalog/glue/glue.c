/* AWS Glue's Data Catalog. Each call is a signed POST of JSON. Files are read with the user's own
 * credentials. */
#include "catalog/client.h"
#include "catalog/metastore/table.h"
#include "store/paging.h"
#include "store/remote/stores.h"

typedef struct glue {
    ls_catalog base;
    ls_catalog_client client;
} glue;

/* One question, with the reply to it. */
typedef struct question {
    glue *catalog;
    const ls_runtime *runtime;
    ls_text members; /* of the request, each followed by a comma */
    ls_catalog_reply reply;
    ls_error *error;
} question;

static void add_member(question *ask, const char *key, ls_slice value) {
    if (value.length > 0) {
        ls_text_format(&ask->members, "\"%s\":", key);
        ls_json_write_string(value, &ask->members);
        ls_text_add(&ask->members, ",");
    }
}

static ls_slice own_id(const glue *catalog) {
    const char *id = catalog->client.options.values[LS_CATALOG_GLUE_ID];
    return ls_slice_of(id ? id : "");
}

static void free_question(question *ask) {
    ls_text_free(&ask->members);
    ls_catalog_reply_free(&ask->reply);
}

/* `token` may point into the last reply. */
static ls_status send_question(question *ask, const char *target, ls_slice token) {
    ls_text url = {0};
    ls_text body = {.failed = ask->members.failed};
    ls_text_format(&url, "%s/", ask->catalog->client.url);
    ls_text_format(&body, "{%s", ls_text_string(&ask->members));
    if (token.length > 0) {
        ls_text_add(&body, "\"NextToken\":");
        ls_json_write_string(token, &body);
    } else if (ask->members.length > 0 && !body.failed) {
        body.length--;
    }
    ls_text_add(&body, "}");
    const ls_status status = ls_catalog_client_call(
        &ask->catalog->client, ask->runtime, &(ls_catalog_call){&url, &body, .target = target},
        &ask->reply, ask->error);
    ls_text_free(&url);
    ls_text_free(&body);
    return status;
}

typedef struct pages {
    const char *target;
    const char *list; /* the member of a reply that has the items */
    ls_status (*take)(const ls_json *item, void *state, ls_error *error);
    void *state;
    bool denied; /* by Glue, not by `take` */
} pages;

static ls_status read_pages(question *ask, pages *read) {
    ls_slice token = {0};
    for (ls_paging paging = {0};;) {
        const ls_status status = send_question(ask, read->target, token);
        read->denied = status == LAKESCAN_DENIED && strstr(ask->error->message, "AccessDenied");
        LS_TRY(status);
        const ls_json *items = ls_json_get(ask->reply.root, read->list);
        const ls_json *next = ls_json_get(ask->reply.root, "NextToken");
        if (!items || items->kind != LS_JSON_ARRAY || (next && next->kind != LS_JSON_STRING)) {
            return LS_FAIL(ask->error, LAKESCAN_IO, "the reply is not a page with a %s",
                           read->list);
        }
        for (const ls_json *item = items->first; item; item = item->next) {
            LS_TRY(read->take(item, read->state, ask->error));
        }
        token = ls_json_string(next);
        if (token.length == 0) {
            return LAKESCAN_OK;
        }
        LS_TRY(ls_paging_follow(&paging, token, items->count == 0, ask->error));
    }
}

static ls_status take_name(const ls_json *item, void *listing, ls_error *error) {
    return ls_metastore_is_view(item)
               ? LAKESCAN_OK
               : ls_catalog_listing_add(listing, ls_json_get_string(item, "Name"), error);
}

static ls_status list_glue(ls_catalog *catalog, const ls_runtime *runtime,
                           ls_catalog_listing *listing, ls_error *error) {
    question ask = {(glue *)catalog, runtime, .error = error};
    pages read = {"AWSGlue.GetDatabases", "DatabaseList", take_name, .state = listing};
    add_member(&ask, "CatalogId", own_id(ask.catalog));
    if (listing->tables) {
        read.target = "AWSGlue.GetTables";
        read.list = "TableList";
        add_member(&ask, "DatabaseName", listing->parent->levels[0]);
    }
    const ls_status status = read_pages(&ask, &read);
    listing->forbidden = read.denied;
    free_question(&ask);
    return status;
}

/* Where a table's record is. */
typedef struct address {
    ls_slice id;
    ls_slice database;
    ls_slice name;
} address;

static void start_question(question *ask, const address *at, const char *name_key) {
    ls_text_clear(&ask->members);
    add_member(ask, "CatalogId", at->id);
    add_member(ask, "DatabaseName", at->database);
    add_member(ask, name_key, at->name);
}

static ls_status get_table(question *ask, const address *at, const ls_json **record) {
    start_question(ask, at, "Name");
    LS_TRY(send_question(ask, "AWSGlue.GetTable", (ls_slice){0}));
    *record = ls_json_get(ask->reply.root, "Table");
    return *record ? LAKESCAN_OK : LS_FAIL(ask->error, LAKESCAN_IO, "the reply has no Table");
}

/* A resource link stands for a table in another database or account. */
static ls_status follow_link(question *ask, const ls_json *link, ls_arena *arena, address *at) {
    const ls_slice region = ls_json_get_string(link, "Region");
    if (region.length > 0 && !ls_slice_is(region, ask->catalog->client.sigv4.region)) {
        return LS_UNSUPPORTED(ask->error,
                              "it is a link to %.*s.%.*s in another region; read that with "
                              "glue.region=%.*s",
                              LS_SLICE_SHOWN(ls_json_get_string(link, "DatabaseName")),
                              LS_SLICE_SHOWN(ls_json_get_string(link, "Name")),
                              LS_SLICE_SHOWN(region));
    }
    const char *const keys[] = {"CatalogId", "DatabaseName", "Name"};
    ls_slice *const parts[] = {&at->id, &at->database, &at->name};
    for (size_t i = 0; i < LS_COUNT(keys); i++) {
        const ls_slice value = ls_json_get_string(link, keys[i]);
        if (value.length > 0) {
            *parts[i] = (ls_slice){ls_arena_copy(arena, value), value.length};
            LS_TRY_ALLOCATE(parts[i]->data, ask->error);
        }
    }
    return LAKESCAN_OK;
}

static ls_status take_partition(const ls_json *item, void *table, ls_error *error) {
    return ls_metastore_add_partition(item, table, error);
}

static ls_status load(question *ask, address at, ls_catalog_table *table) {
    const ls_json *record = NULL;
    LS_TRY(get_table(ask, &at, &record));
    if (ls_json_get(record, "TargetTable")) {
        LS_TRY(follow_link(ask, ls_json_get(record, "TargetTable"), &table->arena, &at));
        LS_TRY(get_table(ask, &at, &record));
    }
    if (ls_json_boolean(ls_json_get(record, "IsRegisteredWithLakeFormation"), false)) {
        table->credentials.denial_cause =
            "Lake Formation governs the table, and lakescan does not ask it for credentials";
    }
    LS_TRY(ls_metastore_describe(record, table, ask->error));
    if (!table->entry.lists_partitions) {
        return LAKESCAN_OK;
    }
    start_question(ask, &at, "TableName");
    ls_text_add(&ask->members, "\"ExcludeColumnSchema\":true,\"MaxResults\":1000,");
    return read_pages(
        ask, &(pages){"AWSGlue.GetPartitions", "Partitions", take_partition, .state = table});
}

static ls_status find_in_glue(ls_catalog *catalog, const ls_runtime *runtime, const ls_name *name,
                              ls_catalog_table *table, ls_error *error) {
    question ask = {(glue *)catalog, runtime, .error = error};
    const ls_status status =
        load(&ask, (address){own_id(ask.catalog), name->levels[0], name->levels[1]}, table);
    free_question(&ask);
    return status;
}

/* With type=glue, the URL may be the endpoint itself. */
static ls_status open_glue(ls_catalog *catalog, const ls_runtime *runtime, const char *url,
                           ls_error *error) {
    ls_catalog_client *client = &((glue *)catalog)->client;
    ls_text endpoint = {0};
    ls_status status = ls_catalog_sigv4_open(&client->sigv4, runtime, "glue", &endpoint, error);
    if (status == LAKESCAN_OK) {
        status = ls_text_check(&endpoint, error);
    }
    if (status == LAKESCAN_OK) {
        status = ls_catalog_client_open(client, runtime, strchr(url, ':') ? url : endpoint.data,
                                        &catalog->arena, error);
    }
    catalog->url = client->url;
    ls_text_free(&endpoint);
    return status;
}

static void close_glue(ls_catalog *catalog) {
    ls_catalog_client_free(&((glue *)catalog)->client);
}

const ls_catalog_kind ls_glue_catalog = {
    .size = sizeof(glue),
    .table_size = sizeof(ls_catalog_table),
    .depth = 1,
    .open = open_glue,
    .close = close_glue,
    .list = list_glue,
    .find = find_in_glue,
};
