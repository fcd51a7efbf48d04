#include "store/s3/profile.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static ls_status load_file(ls_search *search, const ls_stores *stores, ls_option option,
                           const char *usual_name, ls_aws_file *file) {
    ls_arena *arena = &search->found->arena;
    const char *home = ls_stores_option(stores, LS_OPTION_HOME);
    const char *path = ls_stores_option(stores, option);
    const char *text = "";
    if (home && (!path || strncmp(path, "~/", 2) == 0)) {
        path = ls_arena_format(arena, "%s/%s", home, path ? path + 2 : usual_name);
        LS_TRY_ALLOCATE(path, search->error);
    }
    /* AWS's tools pass over what they cannot open, and /dev/null is how users say "none". */
    if (path && ls_search_read_file(search, path, &text) == LAKESCAN_OUT_OF_MEMORY) {
        return LAKESCAN_OUT_OF_MEMORY;
    }
    if (ls_slice_starts_with(ls_slice_of(text), BYTE_ORDER_MARK)) {
        text += strlen(BYTE_ORDER_MARK);
    }
    *file = (ls_aws_file){text, ls_arena_copy(arena, ls_slice_of(text))};
    LS_TRY_ALLOCATE(file->values, search->error);
    return LAKESCAN_OK;
}

ls_status ls_aws_profiles_load(ls_search *search, const ls_stores *stores,
                               ls_aws_profiles *profiles) {
    const char *name = ls_stores_option(stores, LS_AWS_PROFILE);
    *profiles = (ls_aws_profiles){.name = name ? name : "default"};
    LS_TRY(load_file(search, stores, LS_AWS_CONFIG_FILE, ".aws/config", &profiles->config));
    return load_file(search, stores, LS_AWS_CREDENTIALS_FILE, ".aws/credentials",
                     &profiles->credentials);
}

static ls_slice trimmed(const char *start, const char *end) {
    while (start < end && strchr(" \t\r", *start)) {
        start++;
    }
    while (start < end && strchr(" \t\r", end[-1])) {
        end--;
    }
    return (ls_slice){start, (size_t)(end - start)};
}

/* Whether a word that may be quoted, as in a shell, stands for the name. */
static bool unquotes_to(ls_slice word, const char *name) {
    char quote = 0;
    for (size_t i = 0; i < word.length; i++) {
        const char c = word.data[i];
        if (quote ? c == quote : c == '"' || c == '\'') {
            quote = quote ? 0 : c;
            continue;
        }
        i += c == '\\' && i + 1 < word.length &&
             (!quote || (quote == '"' && strchr("\"\\", word.data[i + 1])));
        if (word.data[i] != *name++) {
            return false;
        }
    }
    return !quote && !*name;
}

static bool is_header_of(const char *line, const char *kind, const char *name) {
    const char *end = line + strcspn(line, "]\n");
    ls_slice title = trimmed(line + 1, end);
    const size_t length = kind ? strlen(kind) : 0;
    if (kind && ls_slice_starts_with(title, kind) && title.length > length &&
        strchr(" \t", title.data[length])) {
        title = trimmed(title.data + length, end);
    } else if (kind && (strcmp(kind, "profile") != 0 || strcmp(name, "default") != 0)) {
        return false;
    }
    return ls_slice_is(title, name) || (kind && unquotes_to(title, name));
}

/* The last such value; without a key, an empty one if the section exists. No data if none. */
static ls_slice look_up(const char *text, const char *kind, const char *name, const char *group,
                        const char *key) {
    ls_slice found = {0};
    bool in_section = false;
    bool in_group = false;
    size_t outer_indent = SIZE_MAX; /* of the last key that is not under another */
    for (const char *end; *text; text = end + (*end == '\n')) {
        const size_t indent = strspn(text, " \t");
        const char *line = text + indent;
        const char *equals = line + strcspn(line, "=:\n");
        end = line + strcspn(line, "\n");
        if (*line == '[') {
            in_section = is_header_of(line, kind, name);
            outer_indent = SIZE_MAX;
            found = in_section && !key ? ls_slice_of("") : found;
        } else if (in_section && key && equals < end && *line != '#' && *line != ';') {
            const ls_slice word = trimmed(line, equals);
            const bool nested = indent > outer_indent;
            if (!nested) {
                outer_indent = indent;
                in_group = group && ls_slice_is(word, group);
            }
            if ((group ? nested && in_group : !nested) &&
                ls_slice_equal_ignoring_case(word, ls_slice_of(key))) {
                found = trimmed(equals + 1, end);
            }
        }
    }
    return found;
}

static const char *value_in(const ls_aws_file *file, const char *kind, const char *name,
                            const char *group, const char *key) {
    const ls_slice value = name ? look_up(file->text, kind, name, group, key) : (ls_slice){0};
    if (value.length == 0) {
        return NULL;
    }
    char *copy = file->values + (value.data - file->text);
    copy[value.length] = '\0';
    return copy;
}

bool ls_aws_profile_exists(const ls_aws_profiles *profiles, const char *profile) {
    return look_up(profiles->credentials.text, NULL, profile, NULL, NULL).data ||
           look_up(profiles->config.text, "profile", profile, NULL, NULL).data;
}

const char *ls_aws_section_value(const ls_aws_profiles *profiles, const char *kind,
                                 const char *name, const char *group, const char *key) {
    return value_in(&profiles->config, kind, name, group, key);
}

const char *ls_aws_credentials_value(const ls_aws_profiles *profiles, const char *profile,
                                     const char *key) {
    return value_in(&profiles->credentials, NULL, profile, NULL, key);
}

const char *ls_aws_config_value(const ls_aws_profiles *profiles, const char *profile,
                                const char *key) {
    return ls_aws_section_value(profiles, "profile", profile, NULL, key);
}

const char *ls_aws_profile_value(const ls_aws_profiles *profiles, const char *profile,
                                 const char *key) {
    const char *value = ls_aws_credentials_value(profiles, profile, key);
    return value ? value : ls_aws_config_value(profiles, profile, key);
}
