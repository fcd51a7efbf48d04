#include "catalog/configuration/configuration.h"

#include "catalog/configuration/pyiceberg.h"
#include "store/option_names.h"

typedef struct loader {
    ls_pyiceberg_entry entry;
    const ls_store_options *given;
    ls_configuration *out;
    ls_error *error;
} loader;

/* Anything else may be a mistyped URL, with a secret in it. */
static const char *shown(const char *text) {
    return strpbrk(text, ":/@?=") ? "..." : text;
}

static bool has_prefix(const char *key, const char *prefix) {
    return ls_slice_starts_with(ls_slice_of(key), prefix);
}

static ls_status take_class(const loader *load, const char *name, ls_store_options *options) {
    static const char *const TYPES[][2] = {{"pyiceberg.catalog.rest.RestCatalog", "rest"},
                                           {"pyiceberg.catalog.glue.GlueCatalog", "glue"},
                                           {"pyiceberg.catalog.sql.SqlCatalog", "sql"},
                                           {"pyiceberg.catalog.hive.HiveCatalog", "hive"}};
    for (size_t i = 0; i < LS_COUNT(TYPES); i++) {
        if (strcmp(name, TYPES[i][0]) == 0) {
            return options->values[LS_CATALOG_TYPE]
                       ? LAKESCAN_OK
                       : ls_store_options_put(options, LS_CATALOG_TYPE, ls_slice_of(TYPES[i][1]),
                                              load->error);
        }
    }
    return LS_UNSUPPORTED(load->error, "py-catalog-impl is %s, which only Python can run",
                          shown(name));
}

/* A variable cannot spell a key's underscores, which become hyphens. */
static ls_status find_option(const loader *load, const char *key, ls_option *option) {
    char *other = ls_arena_copy(&load->out->arena, ls_slice_of(key));
    LS_TRY_ALLOCATE(other, load->error);
    for (char *hyphen = other; (hyphen = strchr(hyphen, '-'));) {
        *hyphen = '_';
    }
    *option = ls_option_find(key);
    *option = *option == LS_OPTION_COUNT ? ls_option_find(other) : *option;
    return LAKESCAN_OK;
}

static bool is_pyicebergs(const char *key, ls_option option) {
    return option == LS_OPTION_COUNT || option == LS_OPTION_IGNORED || strchr(key, '.') ||
           ls_option_is(key, "type uri token credential oauth2-server-uri scope audience resource "
                             "warehouse prefix ugi");
}

static ls_status check_property(const loader *load, const ls_property *property, ls_option option) {
    const char *value = property->value;
    if (option == LS_CATALOG_TYPE && !ls_option_is(value, ls_option_choices[option])) {
        return LS_UNSUPPORTED(load->error, "the type %s is not supported; these are: %s",
                              shown(value), ls_option_choices[option]);
    }
    if (strcmp(property->key, "scan-planning-mode") == 0 && !ls_option_is(value, "client")) {
        return LS_UNSUPPORTED(load->error, "scan-planning-mode can only be client");
    }
    /* The user may not know of a file that came with a folder, and other settings can name a
     * program to run or a file to send. */
    if (!is_pyicebergs(property->key, option) && load->entry.in_working_folder &&
        property->source == load->entry.file) {
        return LS_FAIL(load->error, LAKESCAN_DENIED,
                       "%s is no key of pyiceberg's, so a file in the working folder may not set "
                       "it, unless PYICEBERG_HOME names that folder",
                       property->key);
    }
    return LAKESCAN_OK;
}

static bool is_identity(ls_option option) {
    return (option >= LS_AWS_KEY_ID && option <= LS_AWS_REGION) || option == LS_AWS_ROLE ||
           option == LS_AWS_ROLE_SESSION;
}

/* pyiceberg signs requests to a catalog with none of these. */
static bool is_store_identity(const char *key, ls_option option) {
    return has_prefix(key, "client.role-") || (has_prefix(key, "s3.") && is_identity(option));
}

static ls_status take_property(const loader *load, const ls_property *property) {
    ls_configuration *out = load->out;
    const char *key = property->key;
    const char *value = property->value;
    ls_option option = LS_OPTION_COUNT;
    if (strcmp(key, "py-catalog-impl") == 0) {
        if (load->given->values[LS_CATALOG_TYPE]) {
            return LAKESCAN_OK;
        }
        LS_TRY(take_class(load, value, &out->catalog));
        return take_class(load, value, &out->tables);
    }
    LS_TRY(find_option(load, key, &option));
    if (option == LS_CATALOG_TYPE && load->given->values[option]) {
        return LAKESCAN_OK;
    }
    LS_TRY(check_property(load, property, option));
    if (option == LS_OPTION_COUNT) {
        return LAKESCAN_OK;
    }
    if (strcmp(key, "s3.endpoint") == 0 && !strstr(value, "://")) { /* as pyarrow takes it */
        value = ls_arena_format(&out->arena, "https://%s", value);
        LS_TRY_ALLOCATE(value, load->error);
    }
    if (!is_store_identity(key, option)) {
        LS_TRY(ls_store_options_set(&out->catalog, option, key, value, load->error));
    }
    return ls_store_options_set(&out->tables, option, key, value, load->error);
}

/* An empty value is as good as none. */
static ls_status take_properties(const loader *load, bool of_client) {
    for (size_t i = 0; i < load->entry.count; i++) {
        const ls_property *property = &load->entry.properties[i];
        if (*property->value && has_prefix(property->key, "client.") == of_client &&
            take_property(load, property) != LAKESCAN_OK) {
            ls_error_prefix(load->error, "the catalog '%s' in %s", shown(load->entry.name),
                            property->source);
            return load->error->code;
        }
    }
    return LAKESCAN_OK;
}

/* What the user gives as s3.* does not replace the catalog's configured identity either. */
static ls_status override_for_catalog(const loader *load) {
    ls_store_options given = *load->given; /* borrows its values */
    for (ls_option option = 0; option < LS_OPTION_COUNT; option++) {
        if (load->out->description && given.named_for_s3[option] && is_identity(option)) {
            given.values[option] = NULL;
        }
    }
    return ls_store_options_override(&load->out->catalog, &given, load->error);
}

static ls_status refuse_name(const ls_pyiceberg_entry *entry, ls_error *error) {
    ls_text text = {0};
    if (shown(entry->name) == entry->name) {
        ls_text_format(&text, "no catalog '%s' is configured", entry->name);
    } else {
        ls_text_add(&text, "the catalog is no URL such as https://HOST or sqlite:///FILE, and no "
                           "name that is configured");
    }
    ls_text_format(&text, " in %s%s, or by PYICEBERG_CATALOG__ variables",
                   entry->file ? "" : "a .pyiceberg.yaml in ",
                   entry->file ? entry->file : entry->searched);
    ls_nearest glue = {.typed = ls_slice_of(entry->name)};
    ls_nearest_offer(&glue, "glue");
    if (entry->nearest || glue.best) {
        ls_text_format(&text, "; did you mean '%s'?", entry->nearest ? entry->nearest : glue.best);
    } else if (*entry->names) {
        ls_text_format(&text, "; these are: %s", entry->names);
    }
    ls_error_set(error, LAKESCAN_INVALID_ARGUMENT, "%s", ls_text_string(&text));
    ls_text_free(&text);
    return error->code;
}

static ls_status choose_url(const loader *load) {
    const ls_pyiceberg_entry *entry = &load->entry;
    ls_configuration *out = load->out;
    const char *type = out->catalog.values[LS_CATALOG_TYPE];
    out->url = out->catalog.values[LS_CATALOG_URI];
    if (ls_option_is(type, "glue") ||
        (!type && ls_option_is(entry->name, "glue") && (!out->url || !out->description))) {
        out->url = "glue";
    }
    if (out->url) {
        return LAKESCAN_OK;
    }
    return out->description ? LS_INVALID(load->error, "%s has no uri", out->description)
                            : refuse_name(entry, load->error);
}

ls_status ls_configuration_load(const char *name, const ls_store_options *given,
                                ls_configuration *configuration, ls_error *error) {
    loader load = {.given = given, .out = configuration, .error = error};
    const ls_pyiceberg_entry *entry = &load.entry;
    LS_TRY(ls_pyiceberg_find(name, &configuration->arena, &load.entry, error));
    if (entry->in_file || entry->in_variables) {
        configuration->description = ls_arena_format(
            &configuration->arena, "the catalog '%s' in %s%s%s", shown(entry->name),
            entry->in_file ? entry->file : "", entry->in_file && entry->in_variables ? " and " : "",
            entry->in_variables ? "PYICEBERG_CATALOG__ variables" : "");
        LS_TRY_ALLOCATE(configuration->description, error);
    }
    LS_TRY(ls_store_options_put(&configuration->catalog, LS_CATALOG_SQL_NAME,
                                ls_slice_of(entry->name), error));
    /* client.* and s3.* name the same options, and the latter win. */
    LS_TRY(take_properties(&load, true));
    LS_TRY(take_properties(&load, false));
    LS_TRY(override_for_catalog(&load));
    LS_TRY(ls_store_options_override(&configuration->tables, given, error));
    return choose_url(&load);
}

void ls_configuration_free(ls_configuration *configuration) {
    ls_store_options_free(&configuration->catalog);
    ls_store_options_free(&configuration->tables);
    ls_arena_free(&configuration->arena);
}
