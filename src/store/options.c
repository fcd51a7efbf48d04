#include "store/options.h"

#include <stdlib.h>

#include "store/net/url.h"
#include "store/option_names.h"

#define HEADER_PREFIX "header."
#define SAS_PREFIX "adls.sas-token."

enum { LARGEST_NUMBER = 1024, LONGEST_MILLISECONDS = 24 * 3600 * 1000 };

static bool has_word(const char *list, ls_slice wanted) {
    return ls_has_word(list, " ", wanted, ls_slice_equal_ignoring_case);
}

bool ls_option_is(const char *value, const char *words) {
    return value && words && has_word(words, ls_slice_of(value));
}

static ls_option find_among(const char *key, ls_option first, ls_option last) {
    for (ls_option option = first; option <= last; option++) {
        if (ls_option_is(key, ls_option_entries[option].names)) {
            return option;
        }
    }
    return LS_OPTION_COUNT;
}

ls_option ls_option_find(const char *key) {
    if (ls_slice_starts_with(ls_slice_of(key), HEADER_PREFIX)) {
        return LS_CATALOG_HEADERS;
    }
    if (ls_slice_starts_with(ls_slice_of(key), SAS_PREFIX)) {
        return LS_AZURE_ACCOUNT_SAS;
    }
    const ls_option option = find_among(key, 0, LS_OPTION_COUNT - 1);
    /* object_store lets any cloud's name come before an option that all of them have. */
    const ls_slice cloud = {key, strcspn(key, "_")};
    if (option == LS_OPTION_COUNT && key[cloud.length] && has_word("aws azure google", cloud)) {
        return find_among(key + cloud.length + 1, LS_OPTION_ALLOW_HTTP,
                          LS_OPTION_UNSUPPORTED_SWITCH);
    }
    return option;
}

void ls_option_offer_names(ls_nearest *nearest, ls_text *storage) {
    for (ls_option option = 0; option < LS_OPTION_COUNT; option++) {
        for (const char *names = ls_option_entries[option].names; *names;) {
            const ls_slice name = ls_next_word(&names, " ");
            ls_text_append(storage, name.data, name.length);
            ls_text_append(storage, "", 1);
        }
    }
    for (size_t at = 0; !storage->failed && at < storage->length;
         at += strlen(storage->data + at) + 1) {
        ls_nearest_offer(nearest, storage->data + at);
    }
}

bool ls_option_boolean(const char *value, bool otherwise) {
    return ls_option_is(value, "true 1 yes y on") ||
           (otherwise && !ls_option_is(value, "false 0 no n off"));
}

int64_t ls_option_number(const char *value, int64_t otherwise) {
    int64_t number = 0;
    return value && ls_slice_to_int64(ls_slice_of(value), &number) && number >= 0 &&
                   number <= LARGEST_NUMBER
               ? number
               : otherwise;
}

/* Takes a number and its unit, which is seconds if the text ends there. Negative if malformed. */
static double take_milliseconds(const char **text) {
    static const struct {
        const char *names;
        double milliseconds;
    } UNITS[] = {{"ms msec millis", 1},
                 {"s sec secs second seconds", 1000},
                 {"m min mins minute minutes", 60 * 1000},
                 {"h hr hrs hour hours", 3600 * 1000}};
    const char *at = *text;
    double number = 0;
    double scale = 1;
    bool fraction = false;
    for (; (*at >= '0' && *at <= '9') || (*at == '.' && !fraction); at++) {
        scale *= fraction ? 10 : 1;
        fraction |= *at == '.';
        number = *at == '.' ? number : number * 10 + (*at - '0');
    }
    if (at == *text) {
        return -1;
    }
    at += strspn(at, " ");
    const ls_slice unit = {at, strcspn(at, " 0123456789")};
    *text = at + unit.length + strspn(at + unit.length, " ");
    for (size_t i = 0; i < LS_COUNT(UNITS); i++) {
        if (has_word(UNITS[i].names, *at ? unit : ls_slice_of("s"))) {
            return number * UNITS[i].milliseconds / scale;
        }
    }
    return -1;
}

int64_t ls_option_milliseconds(const char *value, int64_t otherwise) {
    double sum = 0;
    while (value && *value) {
        const double part = take_milliseconds(&value);
        if (part < 0) {
            return otherwise;
        }
        sum += part;
    }
    return sum >= 1 && sum <= LONGEST_MILLISECONDS ? (int64_t)sum : otherwise;
}

/* What the value should have been, or NULL if it is that. */
static const char *complaint_about(ls_option_form form, const char *value) {
    ls_url url;
    switch (form) {
    case LS_FORM_LINE: return strpbrk(value, "\r\n") ? "one line" : NULL;
    case LS_FORM_BOOLEAN:
        return ls_option_boolean(value, true) == ls_option_boolean(value, false) ? NULL
                                                                                 : "true or false";
    case LS_FORM_NUMBER: return ls_option_number(value, -1) >= 0 ? NULL : "from 0 to 1024";
    case LS_FORM_POSITIVE: return ls_option_number(value, 0) > 0 ? NULL : "from 1 to 1024";
    case LS_FORM_DURATION:
        return ls_option_milliseconds(value, 0) > 0 ? NULL : "a time such as 30s or 500ms";
    case LS_FORM_URL:
        return ls_url_parse(value, &url) && url.query.length == 0
                   ? NULL
                   : "an http:// or https:// URL, without a password or a query";
    case LS_FORM_HOST:
        return ls_is_plain_name(ls_slice_of(value), "-._:[]/") ? NULL
                                                               : "a host, with any port and path";
    default: return NULL;
    }
}

static ls_status check(ls_option option, const char *key, const char *value, ls_error *error) {
    const ls_option_entry *entry = &ls_option_entries[option];
    if (ls_option_is(value, ls_option_choices[option])) {
        return LAKESCAN_OK;
    }
    if (entry->form == LS_FORM_CHOICE) {
        return LS_INVALID(error, "%s must be one of: %s", key, ls_option_choices[option]);
    }
    if (entry->form == LS_FORM_NOTHING) {
        return LS_INVALID(error, "%s is not supported", key);
    }
    if (entry->form == LS_FORM_FALSE && ls_option_boolean(value, true)) {
        return LS_INVALID(error, "%s can only be false: true is not supported", key);
    }
    const char *complaint = complaint_about(entry->form, value);
    return complaint ? LS_INVALID(error, "%s must be %s", key, complaint) : LAKESCAN_OK;
}

ls_status ls_store_options_put(ls_store_options *options, ls_option option, ls_slice value,
                               ls_error *error) {
    char *copy = value.length ? strndup(value.data, value.length) : NULL;
    LS_TRY_ALLOCATE(copy || value.length == 0, error);
    free(options->values[option]);
    options->values[option] = copy;
    return LAKESCAN_OK;
}

bool ls_store_options_has(const ls_store_options *options, ls_option option) {
    const char *value = options->values[option];
    return value &&
           (ls_option_entries[option].form != LS_FORM_BOOLEAN || ls_option_boolean(value, true));
}

/* Replaces the line of the name that follows the prefix in the key. */
static ls_status set_line(ls_store_options *options, ls_option option, const char *prefix,
                          const char *key, const char *value, ls_error *error) {
    const char *name = key + strlen(prefix);
    if (!*name || strpbrk(name, ": \t\r\n") || (value && strpbrk(value, "\r\n"))) {
        return LS_INVALID(error, "%sNAME needs a plain name, and a value of one line", prefix);
    }
    ls_text lines = {0};
    for (const char *line = options->values[option]; line && *line; line = strchr(line, '\n') + 1) {
        if (!ls_slice_equal_ignoring_case((ls_slice){line, strcspn(line, ":")},
                                          ls_slice_of(name))) {
            ls_text_append(&lines, line, strcspn(line, "\n") + 1);
        }
    }
    if (value) {
        ls_text_format(&lines, "%s: %s\n", name, value);
    }
    const ls_status status =
        lines.failed ? LS_OUT_OF_MEMORY(error)
                     : ls_store_options_put(options, option, ls_text_slice(&lines), error);
    ls_text_free(&lines);
    return status;
}

ls_status ls_store_options_set(ls_store_options *options, ls_option option, const char *key,
                               const char *value, ls_error *error) {
    if (option == LS_CATALOG_HEADERS) {
        return set_line(options, option, HEADER_PREFIX, key, value, error);
    }
    if (option == LS_AZURE_ACCOUNT_SAS) {
        return set_line(options, option, SAS_PREFIX, key, value && *value ? value : NULL, error);
    }
    if (value && *value) {
        LS_TRY(check(option, key, value, error));
    }
    options->named_for_s3[option] =
        ls_slice_starts_ignoring_case(ls_slice_of(key), ls_slice_of("s3."));
    return ls_store_options_put(options, option, ls_slice_of(value ? value : ""), error);
}

ls_status ls_store_options_from_environment(ls_store_options *options, ls_error *error) {
    for (ls_option option = 0; option < LS_OPTION_COUNT; option++) {
        for (const char *list = ls_option_entries[option].variables;
             *list && !options->values[option];) {
            const ls_slice word = ls_next_word(&list, " ");
            char name[64] = {0};
            memcpy(name, word.data, LS_MIN(word.length, sizeof name - 1));
            const char *value = getenv(name);
            LS_TRY(ls_store_options_put(options, option, ls_slice_of(value ? value : ""), error));
        }
    }
    return LAKESCAN_OK;
}

static void release_vended(ls_vended_credentials *vended) {
    if (vended && atomic_fetch_sub(&vended->references, 1) == 1) {
        vended->free(vended);
    }
}

/* New keys must not meet an old session token. */
static void drop_replaced(ls_store_options *options, const ls_store_options *other, ls_option first,
                          ls_option last) {
    bool replaced = false;
    for (ls_option option = first; option <= last; option++) {
        replaced |= other->values[option] != NULL;
    }
    for (ls_option option = first; replaced && option <= last; option++) {
        free(options->values[option]);
        options->values[option] = NULL;
    }
}

ls_status ls_store_options_overlay(ls_store_options *options, const ls_store_options *other,
                                   ls_error *error) {
    drop_replaced(options, other, LS_AWS_KEY_ID, LS_AWS_ANONYMOUS);
    drop_replaced(options, other, LS_AZURE_KEY, LS_AZURE_ANONYMOUS);
    drop_replaced(options, other, LS_GOOGLE_TOKEN, LS_GOOGLE_ANONYMOUS);
    for (ls_option option = 0; option < LS_OPTION_COUNT; option++) {
        if (other->values[option]) {
            options->named_for_s3[option] = other->named_for_s3[option];
            LS_TRY(
                ls_store_options_put(options, option, ls_slice_of(other->values[option]), error));
        }
    }
    if (other->provider.provide) {
        options->provider = other->provider;
    }
    if (other->vended) {
        other->vended->references++;
        release_vended(options->vended);
        options->vended = other->vended;
    }
    return LAKESCAN_OK;
}

/* Adds to `to` the "name: value" lines of `from` whose names it lacks. */
static ls_status add_other_lines(ls_store_options *to, const ls_store_options *from,
                                 ls_option option, ls_error *error) {
    const char *own = to->values[option] ? to->values[option] : "";
    ls_text lines = {0};
    ls_text_add(&lines, own);
    for (const char *line = from->values[option]; line && *line; line = strchr(line, '\n') + 1) {
        const char *same = own;
        while (*same && !ls_slice_starts_ignoring_case(ls_slice_of(same),
                                                       (ls_slice){line, strcspn(line, ":") + 1})) {
            same = strchr(same, '\n') + 1;
        }
        ls_text_append(&lines, line, *same ? 0 : strcspn(line, "\n") + 1);
    }
    const ls_status status = lines.failed
                                 ? LS_OUT_OF_MEMORY(error)
                                 : ls_store_options_put(to, option, ls_text_slice(&lines), error);
    ls_text_free(&lines);
    return status;
}

/* An AWS key is three options in a row: its id, its secret and its session token. */
static ls_status complete_key(ls_store_options *to, const ls_store_options *from, ls_option id,
                              ls_error *error) {
    const bool partial = !to->values[id] && (to->values[id + 1] || to->values[id + 2]);
    for (ls_option option = id; partial && option <= id + 2; option++) {
        if (!to->values[option] && from->values[option]) {
            LS_TRY(ls_store_options_put(to, option, ls_slice_of(from->values[option]), error));
        }
    }
    return LAKESCAN_OK;
}

static ls_status override_with_copy(ls_store_options *options, ls_store_options *copy,
                                    ls_error *error) {
    static const ls_option REPLACED[][2] = {
        {LS_OPTION_ENDPOINT, LS_AWS_ENDPOINT},      {LS_OPTION_ENDPOINT, LS_AWS_S3_ENDPOINT},
        {LS_OPTION_ENDPOINT, LS_AZURE_ENDPOINT},    {LS_OPTION_ENDPOINT, LS_GOOGLE_ENDPOINT},
        {LS_AWS_ENDPOINT, LS_AWS_S3_ENDPOINT},      {LS_AWS_ENDPOINT, LS_AWS_GLUE_ENDPOINT},
        {LS_OPTION_ANONYMOUS, LS_AWS_ANONYMOUS},    {LS_OPTION_ANONYMOUS, LS_AZURE_ANONYMOUS},
        {LS_OPTION_ANONYMOUS, LS_GOOGLE_ANONYMOUS}, {LS_OPTION_TOKEN, LS_CATALOG_TOKEN},
        {LS_CATALOG_CREDENTIAL, LS_OPTION_TOKEN},   {LS_CATALOG_CREDENTIAL, LS_CATALOG_TOKEN}};
    for (size_t i = 0; i < LS_COUNT(REPLACED); i++) {
        if (copy->values[REPLACED[i][0]]) {
            LS_TRY(ls_store_options_put(options, REPLACED[i][1], (ls_slice){0}, error));
        }
    }
    LS_TRY(add_other_lines(copy, options, LS_CATALOG_HEADERS, error));
    LS_TRY(complete_key(copy, options, LS_AWS_KEY_ID, error));
    LS_TRY(complete_key(copy, options, LS_CATALOG_KEY_ID, error));
    drop_replaced(options, copy, LS_CATALOG_KEY_ID, LS_CATALOG_PROFILE);
    return ls_store_options_overlay(options, copy, error);
}

ls_status ls_store_options_override(ls_store_options *options, const ls_store_options *other,
                                    ls_error *error) {
    ls_store_options copy = {0};
    ls_status status = ls_store_options_overlay(&copy, other, error);
    if (status == LAKESCAN_OK) {
        status = override_with_copy(options, &copy, error);
    }
    ls_store_options_free(&copy);
    return status;
}

bool ls_store_options_equal(const ls_store_options *a, const ls_store_options *b) {
    bool equal = a->vended == b->vended && a->provider.callback == b->provider.callback &&
                 a->provider.state == b->provider.state;
    for (ls_option option = 0; equal && option < LS_OPTION_COUNT; option++) {
        const char *left = a->values[option];
        const char *right = b->values[option];
        equal = left && right ? strcmp(left, right) == 0 : left == right;
    }
    return equal;
}

void ls_store_options_free(ls_store_options *options) {
    for (ls_option option = 0; option < LS_OPTION_COUNT; option++) {
        free(options->values[option]);
    }
    release_vended(options->vended);
    *options = (ls_store_options){0};
}
