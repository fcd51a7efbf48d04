#include "catalog/sql/postgres_url.h"

#include "base/location.h"
#include "store/net/url.h"

#define MALFORMED(error)                                                                           \
    LS_INVALID(error,                                                                              \
               "a PostgreSQL catalog is like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "      \
               "with any @ in those parts written as %%40")

typedef struct parser {
    ls_postgres_url *url;
    ls_arena *arena;
    ls_text options; /* for the server */
    ls_error *error;
} parser;

static ls_status add(parser *parse, const char *keyword, const char *value) {
    ls_postgres_url *url = parse->url;
    LS_TRY_ALLOCATE(value, parse->error);
    if (url->count == LS_MOST_POSTGRES_PARAMETERS) {
        return LS_INVALID(parse->error,
                          "the URL of the PostgreSQL catalog has too many parameters");
    }
    url->keywords[url->count] = keyword;
    url->values[url->count++] = value;
    return LAKESCAN_OK;
}

/* In a query, a plus is a space. NULL when memory is out. */
static const char *decode(parser *parse, ls_slice encoded, bool query) {
    char *copy = ls_arena_copy(parse->arena, encoded);
    if (!copy) {
        return NULL;
    }
    for (char *plus = copy; query && (plus = strchr(plus, '+'));) {
        *plus = ' ';
    }
    ls_text text = {0};
    ls_percent_decode(ls_slice_of(copy), &text);
    return ls_arena_adopt(parse->arena, &text);
}

/* SQLAlchemy lets a password hold a slash or a question mark, which libpq would take for the start
 * of the database's name, and show. Leaves `*rest` at the hosts. */
static ls_status take_user(parser *parse, const char **rest) {
    const char *start = *rest;
    const char *end = strchr(start, '@');
    const char *question = strchr(start + strcspn(start, "/"), '?');
    if (!end || (question && question + strcspn(question, "=") < end)) {
        return LAKESCAN_OK; /* any @ is in a parameter */
    }
    for (const char *at = end; *at && *at != '/' && *at != '?'; at++) {
        end = *at == '@' ? at : end;
    }
    const size_t length = (size_t)(end - start);
    const ls_slice user = {start, LS_MIN(strcspn(start, ":"), length)};
    if (memchr(user.data, '/', user.length)) {
        return MALFORMED(parse->error);
    }
    *rest = end + 1;
    LS_TRY(add(parse, "user", decode(parse, user, false)));
    const size_t skipped = LS_MIN(user.length + 1, length);
    return add(parse, "password",
               decode(parse, (ls_slice){start + skipped, length - skipped}, false));
}

/* Each has a number for its port, if any. Else the text may be a user and a password. */
static bool are_hosts(ls_slice hosts) {
    bool in_port = false;
    bool in_brackets = false;
    for (size_t i = 0; i < hosts.length; i++) {
        const char c = hosts.data[i];
        if (in_port && c != ',' && (c < '0' || c > '9')) {
            return false;
        }
        in_brackets = c == '[' || (in_brackets && c != ']');
        in_port = c != ',' && (in_port || (c == ':' && !in_brackets));
    }
    return hosts.length == 0 || ls_is_plain_name(hosts, "-._:,[]%");
}

static void add_search_path(ls_text *options, const char *schemas) {
    ls_text_add(options, " -c search_path=");
    for (; *schemas; schemas++) {
        ls_text_add(options, strchr(" \t\r\n\\", *schemas) ? "\\" : "");
        ls_text_add_byte(options, *schemas);
    }
}

/* Those that are not here only tune Java's driver. */
static ls_status take_jdbc_parameter(parser *parse, const char *name, const char *value) {
    static const char *const KEYWORDS[][2] = {{"user", "user"},
                                              {"password", "password"},
                                              {"sslmode", "sslmode"},
                                              {"sslcert", "sslcert"},
                                              {"sslkey", "sslkey"},
                                              {"sslpassword", "sslpassword"},
                                              {"sslrootcert", "sslrootcert"},
                                              {"gssEncMode", "gssencmode"},
                                              {"channelBinding", "channel_binding"},
                                              {"kerberosServerName", "krbsrvname"},
                                              {"ApplicationName", "application_name"}};
    for (size_t i = 0; i < LS_COUNT(KEYWORDS); i++) {
        if (strcmp(name, KEYWORDS[i][0]) == 0) {
            return add(parse, KEYWORDS[i][1], value);
        }
    }
    if (strcmp(name, "currentSchema") == 0) {
        add_search_path(&parse->options, value);
    }
    bool has_mode = false;
    for (size_t i = 0; i < parse->url->count; i++) {
        has_mode |= strcmp(parse->url->keywords[i], "sslmode") == 0;
    }
    return strcmp(name, "ssl") == 0 && !has_mode && ls_option_boolean(value, true)
               ? add(parse, "sslmode", "verify-full")
               : LAKESCAN_OK;
}

static ls_status take_query(parser *parse, const char *query, bool jdbc) {
    while (*query) {
        const ls_slice pair = ls_next_word(&query, "&");
        const size_t length = LS_MIN(strcspn(pair.data, "="), pair.length);
        const size_t skipped = LS_MIN(length + 1, pair.length);
        if (pair.length == 0) {
            continue;
        }
        if (!ls_is_plain_name((ls_slice){pair.data, length}, "-._")) {
            return MALFORMED(parse->error);
        }
        const char *name = ls_arena_copy(parse->arena, (ls_slice){pair.data, length});
        const char *value =
            decode(parse, (ls_slice){pair.data + skipped, pair.length - skipped}, true);
        LS_TRY_ALLOCATE(name && value, parse->error);
        if (strcmp(name, "options") == 0) {
            ls_text_format(&parse->options, " %s", value);
        } else if (strcmp(name, jdbc ? "connectTimeout" : "connect_timeout") == 0) {
            parse->url->connect_timeout = value;
        } else {
            LS_TRY(jdbc ? take_jdbc_parameter(parse, name, value) : add(parse, name, value));
        }
    }
    return LAKESCAN_OK;
}

static ls_status take_address(parser *parse, const char *address, bool jdbc) {
    const bool has_hosts = strncmp(address, "//", 2) == 0;
    if (!has_hosts && !jdbc) {
        return MALFORMED(parse->error);
    }
    const char *rest = address + (has_hosts ? 2 : 0);
    LS_TRY(add(parse, "dbname", "")); /* libpq takes only the first for a URL */
    LS_TRY(take_user(parse, &rest));
    const ls_slice hosts = {rest, has_hosts ? strcspn(rest, "/?") : 0};
    rest += hosts.length + (rest[hosts.length] == '/');
    const ls_slice database = {rest, strcspn(rest, "?")};
    if (!are_hosts(hosts) || memchr(database.data, '@', database.length)) {
        return MALFORMED(parse->error);
    }
    ls_text text = {0};
    ls_text_format(&text, "postgresql://%.*s%s/", (int)hosts.length, hosts.data,
                   jdbc && hosts.length == 0 ? "localhost" : "");
    ls_url_encode(database, "%", &text);
    parse->url->shown = parse->url->values[0] = ls_arena_adopt(parse->arena, &text);
    LS_TRY_ALLOCATE(parse->url->shown, parse->error);
    return take_query(parse, rest + database.length + (rest[database.length] == '?'), jdbc);
}

ls_status ls_postgres_url_parse(const char *address, bool jdbc, const ls_store_options *settings,
                                ls_arena *arena, ls_postgres_url *url, ls_error *error) {
    parser parse = {url, arena, .error = error};
    const ls_status status = take_address(&parse, address, jdbc);
    const char *options = ls_arena_adopt(arena, &parse.options);
    LS_TRY(status);
    /* libpq passes over an empty value. */
    const char *user = settings->values[LS_CATALOG_SQL_USER];
    const char *password = settings->values[LS_CATALOG_SQL_PASSWORD];
    LS_TRY(add(&parse, "options", options));
    LS_TRY(add(&parse, "user", user ? user : ""));
    LS_TRY(add(&parse, "password", password ? password : ""));
    LS_TRY(add(&parse, "client_encoding", "UTF8"));
    return add(&parse, "fallback_application_name", "lakescan");
}
