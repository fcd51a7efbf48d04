#include "catalog/user_headers.h"

#include "store/net/url.h"

/* Any header may hold a key. Blanking the short values of ordinary ones would garble the message.
 */
void ls_user_headers_conceal(const ls_store_options *options, ls_error *error) {
    enum { SHORTEST_SECRET = 8 };
    ls_text value = {0};
    for (const char *line = options->values[LS_CATALOG_HEADERS]; line && *line;
         line = strchr(line, '\n') + 1) {
        const char *start = strchr(line, ' ') + 1;
        ls_text_clear(&value);
        ls_text_append(&value, start, strcspn(start, "\n"));
        if (value.length >= SHORTEST_SECRET ||
            ls_is_secret_name((ls_slice){line, strcspn(line, ":")})) {
            ls_error_conceal(error, value.data);
            /* What follows a scheme such as Bearer may be echoed alone. */
            const char *space = strchr(ls_text_string(&value), ' ');
            ls_error_conceal(error, space ? space + 1 : NULL);
        }
    }
    ls_text_free(&value);
}

void ls_user_headers_add(const ls_store_options *options, ls_http_message *message) {
    for (const char *line = options->values[LS_CATALOG_HEADERS]; line && *line;
         line = strchr(line, '\n') + 1) {
        message->has_secret |= ls_is_secret_name((ls_slice){line, strcspn(line, ":")});
        ls_text_append(&message->headers, line, strcspn(line, "\n"));
        ls_text_append(&message->headers, "", 1);
    }
}
