#include "table/iceberg/discovery.h"

#include "base/location.h"
#include "table/iceberg/descent.h"
#include "table/iceberg/metadata_file.h"
#include "table/iceberg/settings.h"

static bool may_guess(const ls_settings *settings) {
    return ls_settings_format_value(settings, &LS_ICEBERG_SETTINGS[LS_ICEBERG_GUESS_LATEST]);
}

static void add_file_command(const ls_iceberg_descent *descent, const ls_iceberg_version *file,
                             ls_text *out) {
    ls_text location = {0};
    ls_text_format(&location, "%s/%s", descent->folder, file->name);
    ls_location_add_command(ls_text_string(&location), "", out);
    out->failed |= location.failed;
    ls_text_free(&location);
}

static void explain_doubt(const ls_iceberg_descent *descent, ls_text *out) {
    const ls_iceberg_version *newest = descent->newest;
    const ls_iceberg_version *rival = descent->rival;
    if (ls_iceberg_same_table(newest, rival)) {
        ls_text_format(out, "%s holds two lines of commits", descent->folder);
    } else {
        ls_text_format(out, "%s holds two tables, with the UUIDs %.*s and %.*s", descent->folder,
                       LS_SLICE_SHOWN(newest->uuid), LS_SLICE_SHOWN(rival->uuid));
    }
    ls_text_add(out, ". Only the catalog knows which is current, and --guess-latest cannot tell. "
                     "Name the one that was updated last, or the other, or ask the catalog:");
    add_file_command(descent, newest, out);
    add_file_command(descent, rival, out);
}

static void explain_guess(const ls_iceberg_descent *descent, const char *location,
                          const ls_settings *settings, ls_text *out) {
    ls_text_format(
        out,
        descent->hint_unmet
            ? "the version hint of %s names a metadata file that is missing"
            : "only the catalog knows whether the newest metadata file of %s was committed",
        location);
    ls_text_add(out, ". Name the newest file, or take it on trust (the setting guess_latest), or "
                     "ask the catalog:");
    add_file_command(descent, descent->newest, out);
    ls_location_add_command(location,
                            settings->values[LS_SETTING_TABLE_FORMAT]
                                ? " --table-format iceberg --guess-latest"
                                : " --guess-latest",
                            out);
}

ls_status ls_iceberg_discover(const ls_runtime *runtime, const ls_settings *settings,
                              ls_iceberg_table *table, ls_error *error) {
    const char *location = table->base.location;
    if (ls_iceberg_is_metadata_file(location)) {
        table->metadata_file = location;
        return ls_iceberg_read_metadata(runtime, location, table->parser, &table->root, error);
    }
    ls_iceberg_descent descent;
    const ls_status status = ls_iceberg_trace_descent(runtime, table, &descent, error);
    if (status == LAKESCAN_CORRUPT) {
        ls_error_set(error, status,
                     "%s; --guess-latest cannot pass over it, so name an earlier metadata file, or "
                     "use the table's catalog",
                     error->message);
    }
    LS_TRY(status);
    const bool confirmed =
        !descent.hint_unmet && (descent.newest->hinted || descent.newest->hadoop);
    if (!descent.rival && (confirmed || may_guess(settings))) {
        return LAKESCAN_OK;
    }
    ls_text message = {0};
    if (descent.rival) {
        explain_doubt(&descent, &message);
    } else {
        explain_guess(&descent, location, settings, &message);
    }
    ls_text_add(&message, "\n  lakescan read NAMESPACE.TABLE --catalog URL");
    if (ls_text_check(&message, error) == LAKESCAN_OK) {
        ls_error_set(error, LAKESCAN_UNSUPPORTED, "%s", message.data);
    }
    ls_text_free(&message);
    return error->code;
}
