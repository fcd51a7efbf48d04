#include "table/hudi/payload.h"

#include <inttypes.h>

#include "table/hudi/rules.h"

/* The writers append members, each followed by a comma. */

static void write_text(const char *key, ls_slice text, ls_text *out) {
    if (text.data) {
        ls_text_format(out, "\"%s\":", key);
        ls_json_write_string(text, out);
        ls_text_add(out, ",");
    }
}

/* Ends an array or an object, in place of the comma after its last member. */
static void write_end(const char *end, ls_text *out) {
    out->length -= ls_slice_ends_with(ls_text_slice(out), ",");
    ls_text_add(out, end);
}

static void write_times(const char *key, ls_hudi_times times, ls_text *out) {
    ls_text_format(out, "\"%s\":[", key);
    for (size_t i = 0; i < times.count; i++) {
        ls_json_write_string(times.times[i], out);
        ls_text_add(out, ",");
    }
    write_end("],", out);
}

static void write_paths(const char *key, const ls_hudi_payload *payload, ls_text *out) {
    ls_text_format(out, "\"%s\":[", key);
    for (size_t i = 0; i < payload->log_count; i++) {
        ls_json_write_string(ls_slice_of(payload->logs[i].path), out);
        ls_text_add(out, ",");
    }
    write_end("],", out);
}

static void write_logs(const ls_hudi_payload *payload, ls_text *out) {
    const ls_hudi_log_file *end = payload->logs + payload->log_count;
    if (!payload->cdc) {
        write_paths("logs", payload, out);
    }
    ls_text_add(out, "\"log_sizes\":[");
    for (const ls_hudi_log_file *log = payload->logs; log < end; log++) {
        ls_text_format(out, "%" PRId64 ",", log->size);
    }
    write_end("],\"log_writes\":[", out);
    for (const ls_hudi_log_file *log = payload->logs; log < end; log++) {
        ls_text_add(out, "{");
        for (size_t i = 0; i < log->append_count; i++) {
            ls_json_write_string(log->appends[i].instant, out);
            ls_text_format(out, ":%" PRId64 ",", log->appends[i].bytes);
        }
        write_end("},", out);
    }
    write_end("],", out);
    write_text("archived_before", payload->commits.archived_before, out);
    write_text("latest", payload->commits.latest, out);
    if (payload->commits.listed) {
        write_times("instants", payload->commits.active, out);
    }
    write_times("excluded", payload->commits.excluded, out);
}

static void write_admission(const ls_hudi_admission *admit, ls_text *out) {
    ls_text_add(out, "\"admit\":{");
    write_text("from", admit->from, out);
    write_text("after", admit->after, out);
    write_text("to", admit->to, out);
    if (admit->listed) {
        write_times("instants", admit->instants, out);
    }
    write_end("},", out);
}

static void write_payload(const ls_payload *base, ls_text *out) {
    const ls_hudi_payload *payload = (const ls_hudi_payload *)base;
    ls_text_add(out, "{");
    if (payload->has_range) {
        ls_text_add(out, "\"window\":{");
        write_text("from", payload->range_start, out);
        write_times("without", payload->outside, out);
        write_end("},", out);
    }
    if (payload->admit.given) {
        write_admission(&payload->admit, out);
    }
    if (payload->change.data || payload->before.data || payload->cdc) {
        ls_text_add(out, "\"change\":{");
        write_text("instant", payload->change, out);
        if (payload->cdc) {
            write_paths("cdc", payload, out);
        }
        write_text("before", payload->before, out);
        write_end("},", out);
    }
    ls_text_add(out, payload->skip_merge ? "\"skip_merge\":true," : "");
    ls_text_add(out, payload->strict ? "\"strict\":true," : "");
    ls_text_add(out, payload->sorted ? "\"sorted\":true," : "");
    if (payload->log_count > 0) {
        write_logs(payload, out);
    }
    ls_text_add(out, payload->hudi_0 ? "\"hudi_0\":true," : "");
    ls_text_add(out, payload->as_spark ? "\"as_spark\":true," : "");
    write_text("schema", payload->declared, out);
    ls_text_add(out, "\"properties\":");
    ls_json_write(payload->properties, out);
    ls_text_add(out, "}");
}

static void copy_times(ls_payload *payload, ls_hudi_times *times) {
    ls_slice *copies = ls_payload_allocate(payload, times->count, sizeof *copies);
    for (size_t i = 0; copies && i < times->count; i++) {
        copies[i] = ls_payload_copy(payload, times->times[i]);
    }
    *times = (ls_hudi_times){copies, copies ? times->count : 0};
    ls_hudi_times_sort(times);
}

static ls_hudi_log_file copy_log(ls_payload *payload, ls_hudi_log_file log) {
    ls_hudi_append *appends = ls_payload_allocate(payload, log.append_count, sizeof *appends);
    for (size_t i = 0; appends && i < log.append_count; i++) {
        appends[i] = (ls_hudi_append){ls_payload_copy(payload, log.appends[i].instant),
                                      log.appends[i].bytes};
    }
    log.path = ls_payload_copy(payload, ls_slice_of(log.path)).data;
    log.appends = appends;
    return log;
}

static const ls_json *copy_properties(ls_payload *payload, const ls_json *properties) {
    ls_hudi_branch copy = {.node = ls_payload_allocate(payload, 1, sizeof(ls_json))};
    const char *name = NULL;
    for (size_t i = 0; copy.node && (name = ls_hudi_rules_property(i)); i++) {
        const ls_slice value = ls_json_get_string(properties, name);
        copy.node->kind = LS_JSON_OBJECT;
        if (value.length > 0) {
            const ls_json member = {LS_JSON_STRING, .key = ls_slice_of(name),
                                    .text = ls_payload_copy(payload, value)};
            payload->failed |= !ls_hudi_branch_add(&copy, member, &payload->arena);
        }
    }
    return copy.node;
}

ls_status ls_hudi_payload_create(const ls_hudi_payload *draft, const ls_payload **out,
                                 ls_error *error) {
    ls_hudi_payload *made = ls_payload_create(sizeof *made, write_payload);
    LS_TRY_ALLOCATE(made, error);
    const ls_payload base = made->base;
    *made = *draft;
    made->base = base;
    ls_slice *const texts[] = {&made->commits.latest, &made->commits.archived_before,
                               &made->change,         &made->before,
                               &made->range_start,    &made->declared,
                               &made->admit.from,     &made->admit.after,
                               &made->admit.to};
    for (size_t i = 0; i < LS_COUNT(texts); i++) {
        *texts[i] = ls_payload_copy(&made->base, *texts[i]);
    }
    copy_times(&made->base, &made->commits.active);
    copy_times(&made->base, &made->commits.excluded);
    copy_times(&made->base, &made->outside);
    copy_times(&made->base, &made->admit.instants);
    made->logs = ls_payload_allocate(&made->base, draft->log_count, sizeof *made->logs);
    for (size_t i = 0; made->logs && i < draft->log_count; i++) {
        made->logs[i] = copy_log(&made->base, draft->logs[i]);
    }
    made->properties = copy_properties(&made->base, draft->properties);
    return ls_payload_deliver(LAKESCAN_OK, &made->base, out, error);
}

bool ls_hudi_admits(const ls_hudi_admission *admit, ls_slice time) {
    return time.data && (!admit->from.data || ls_slice_compare(time, admit->from) >= 0) &&
           (!admit->after.data || ls_slice_compare(time, admit->after) > 0) &&
           (!admit->to.data || ls_slice_compare(time, admit->to) <= 0) &&
           (!admit->listed || ls_hudi_times_have(&admit->instants, time));
}

/* Takes an array of strings, or NULL, and points into it. */
static ls_status parse_times(const ls_json *array, ls_arena *scratch, ls_hudi_times *times,
                             ls_error *error) {
    *times = (ls_hudi_times){LS_ARENA_NEW(scratch, ls_slice, array ? array->count : 0), 0};
    LS_TRY_ALLOCATE(times->times, error);
    for (const ls_json *time = ls_json_members(array, LS_JSON_ARRAY); time; time = time->next) {
        if (time->kind != LS_JSON_STRING) {
            return LS_INVALID(error, "an instant in the split's payload is not a string");
        }
        times->times[times->count++] = time->text;
    }
    return LAKESCAN_OK;
}

static ls_status parse_logs(const ls_json *root, const ls_json *paths, ls_arena *scratch,
                            ls_hudi_payload *draft, ls_error *error) {
    const ls_json *size = ls_json_members(ls_json_get(root, "log_sizes"), LS_JSON_ARRAY);
    const ls_json *writes = ls_json_members(ls_json_get(root, "log_writes"), LS_JSON_ARRAY);
    draft->logs = LS_ARENA_NEW(scratch, ls_hudi_log_file, paths ? paths->count : 0);
    LS_TRY_ALLOCATE(draft->logs, error);
    for (const ls_json *path = ls_json_members(paths, LS_JSON_ARRAY); path; path = path->next) {
        ls_hudi_log_file *log = &draft->logs[draft->log_count++];
        *log = (ls_hudi_log_file){
            ls_arena_copy(scratch, ls_json_string(path)), ls_json_integer(size, 0),
            LS_ARENA_NEW(scratch, ls_hudi_append, writes ? writes->count : 0), 0};
        LS_TRY_ALLOCATE(log->path && log->appends, error);
        if (!*log->path) {
            return LS_INVALID(error, "a log in the split's payload is not a path");
        }
        for (const ls_json *write = ls_json_members(writes, LS_JSON_OBJECT); write;
             write = write->next) {
            log->appends[log->append_count++] =
                (ls_hudi_append){write->key, ls_json_integer(write, 1)};
        }
        size = size ? size->next : NULL;
        writes = writes ? writes->next : NULL;
    }
    return LAKESCAN_OK;
}

static ls_status parse_admission(const ls_json *json, ls_arena *scratch, ls_hudi_admission *admit,
                                 ls_error *error) {
    static const char *const KEYS[] = {"s from", "s after", "s to", "a instants", NULL};
    const ls_json *instants = ls_json_get(json, "instants");
    LS_TRY(ls_json_check_members(json, KEYS, error));
    *admit = (ls_hudi_admission){true, ls_json_get_string(json, "from"),
                                 ls_json_get_string(json, "after"), ls_json_get_string(json, "to"),
                                 .listed = instants != NULL};
    return parse_times(instants, scratch, &admit->instants, error);
}

static ls_status parse(const ls_json *root, ls_arena *scratch, const ls_payload **out,
                       ls_error *error) {
    static const char *const KEYS[] = {
        "a logs",       "o properties", "s latest", "a instants", "a excluded", "s archived_before",
        "o window",     "b skip_merge", "b strict", "o change",   "b sorted",   "a log_sizes",
        "a log_writes", "s schema",     "b hudi_0", "o admit",    "b as_spark", NULL};
    static const char *const RANGE_KEYS[] = {"s from", "a without", NULL};
    static const char *const CHANGE_KEYS[] = {"s instant", "a cdc", "s before", NULL};
    const ls_json *range = ls_json_get(root, "window");
    const ls_json *change = ls_json_get(root, "change");
    const ls_json *admit = ls_json_get(root, "admit");
    const ls_json *cdc = ls_json_get(change, "cdc");
    const ls_json *instants = ls_json_get(root, "instants");
    LS_TRY(ls_json_check_members(root, KEYS, error));
    if (range) {
        LS_TRY(ls_json_check_members(range, RANGE_KEYS, error));
    }
    if (change) {
        LS_TRY(ls_json_check_members(change, CHANGE_KEYS, error));
    }
    ls_hudi_payload draft = {
        .cdc = cdc != NULL,
        .commits = {instants != NULL, .latest = ls_json_get_string(root, "latest"),
                    .archived_before = ls_json_get_string(root, "archived_before")},
        .change = ls_json_get_string(change, "instant"),
        .before = ls_json_get_string(change, "before"),
        .has_range = range != NULL,
        .range_start = ls_json_get_string(range, "from"),
        .declared = ls_json_get_string(root, "schema"),
        .properties = ls_json_get(root, "properties"),
        .hudi_0 = ls_json_boolean(ls_json_get(root, "hudi_0"), false),
        .as_spark = ls_json_boolean(ls_json_get(root, "as_spark"), false),
        .skip_merge = ls_json_boolean(ls_json_get(root, "skip_merge"), false),
        .strict = ls_json_boolean(ls_json_get(root, "strict"), false),
        .sorted = ls_json_boolean(ls_json_get(root, "sorted"), false)};
    if (admit && change) {
        return LS_INVALID(error, "a payload cannot have both 'admit' and 'change'");
    }
    if (admit) {
        LS_TRY(parse_admission(admit, scratch, &draft.admit, error));
    }
    LS_TRY(parse_times(instants, scratch, &draft.commits.active, error));
    LS_TRY(parse_times(ls_json_get(root, "excluded"), scratch, &draft.commits.excluded, error));
    LS_TRY(parse_times(ls_json_get(range, "without"), scratch, &draft.outside, error));
    LS_TRY(parse_logs(root, cdc ? cdc : ls_json_get(root, "logs"), scratch, &draft, error));
    return ls_hudi_payload_create(&draft, out, error);
}

ls_status ls_hudi_parse_payload(const ls_json *json, const ls_payload **out, ls_error *error) {
    ls_arena scratch = {0};
    const ls_status status = parse(json, &scratch, out, error);
    ls_arena_free(&scratch);
    return status;
}
