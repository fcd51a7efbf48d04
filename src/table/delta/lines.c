/* Writers put one action on a line, but any white space is taken between and inside actions. A line
 * break between a } and a { can only lie between two actions, so a file can be cut there from any
 * offset. What lies between two cuts is a record; nearly always, it is one line and one action. */
#include "table/delta/lines.h"

#include <inttypes.h>

#include "file/file.h"

enum { READ_BYTES = 64 << 10, LONGEST_RECORD = 256 << 20 };

typedef struct line_reader {
    ls_source source;
    ls_buffer *buffer;
    int64_t offset; /* of the next record in the file */
    size_t at;      /* of the next record in the buffer */
    size_t size;    /* bytes in the buffer */
} line_reader;

typedef struct record {
    ls_slice text;
    bool spans_lines;
} record;

static bool is_blank(char letter) {
    return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
}

static size_t skip_blanks(ls_slice text, size_t at) {
    while (at < text.length && is_blank(text.data[at])) {
        at++;
    }
    return at;
}

/* The length of the first `end` bytes without their trailing blanks. */
static size_t trimmed(ls_slice text, size_t end) {
    while (end > 0 && is_blank(text.data[end - 1])) {
        end--;
    }
    return end;
}

/* Ends the record at the first cut in its text. If there is none, `*searched` is where to go on. */
static bool find_cut(record *next, size_t *searched) {
    const ls_slice text = next->text;
    for (const char *newline;
         (newline = memchr(text.data + *searched, '\n', text.length - *searched));) {
        *searched = (size_t)(newline - text.data);
        const size_t before = trimmed(text, *searched);
        const size_t after = skip_blanks(text, *searched);
        if (after == text.length) {
            return false;
        }
        if (before > 0 && text.data[before - 1] == '}' && text.data[after] == '{') {
            next->text.length = before;
            return true;
        }
        next->spans_lines |= before > 0;
        *searched = after;
    }
    *searched = text.length;
    return false;
}

static ls_status refill(line_reader *from, ls_slice held, int64_t unread, ls_error *error) {
    if (held.length > LONGEST_RECORD) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED, "a line is over the limit of 256 MiB");
    }
    if (held.length > 0) {
        memmove(from->buffer->data, held.data, held.length);
    }
    const int64_t more = LS_MIN(unread, (int64_t)LS_MAX(READ_BYTES, held.length));
    LS_TRY(ls_source_read(&from->source, from->offset + (int64_t)held.length, more, &from->buffer,
                          held.length, error));
    from->at = 0;
    from->size = held.length + (size_t)more;
    return LAKESCAN_OK;
}

/* Moves past the next record, or gives up once that is known to run past the offset `limit`. */
static ls_status next_record(line_reader *from, int64_t limit, record *next, ls_error *error) {
    *next = (record){0};
    for (size_t searched = 0;;) {
        const size_t held = from->size - from->at;
        const int64_t unread = from->source.size - from->offset - (int64_t)held;
        next->text = (ls_slice){held ? (const char *)from->buffer->data + from->at : "", held};
        if (find_cut(next, &searched) || unread == 0 ||
            from->offset + (int64_t)trimmed(next->text, held) > limit) {
            from->at += next->text.length;
            from->offset += (int64_t)next->text.length;
            return LAKESCAN_OK;
        }
        LS_TRY(refill(from, next->text, unread, error));
    }
}

/* Whether a { or a blank follows a } anywhere, if only inside a string. The loop has no branch, so
 * that compilers vectorize it. */
static bool may_hold_several(ls_slice text) {
    const uint8_t *bytes = (const uint8_t *)text.data;
    uint8_t found = 0;
    for (size_t at = 1; at < text.length; at++) {
        found |= (bytes[at - 1] == '}') & ((bytes[at] == '{') | (bytes[at] <= ' '));
    }
    return found;
}

/* The length of the object that the text starts with, or the text's if that never closes. */
static size_t object_length(ls_slice text) {
    bool quoted = false;
    size_t depth = 0;
    for (size_t at = 0; at < text.length; at++) {
        const char letter = text.data[at];
        quoted ^= letter == '"';
        at += quoted && letter == '\\';
        depth += !quoted && letter == '{';
        if (!quoted && letter == '}' && depth-- <= 1) {
            return at + 1;
        }
    }
    return text.length;
}

/* Nearly all writers start it so. */
static bool is_file_action(ls_slice text) {
    return ls_slice_starts_with(text, "{\"add\":{") ||
           ls_slice_starts_with(text, "{\"remove\":{") || ls_slice_starts_with(text, "{\"cdc\":{");
}

/* Takes the actions of a record one by one. `offset` is its place in the file. */
static ls_status visit_each(ls_delta_lines *lines, ls_slice actions, int64_t offset,
                            ls_json_parser *parser, bool *done, ls_error *error) {
    size_t at = offset == 0 && ls_slice_starts_with(actions, "\xEF\xBB\xBF") ? 3 : 0;
    for (ls_slice text; !*done && (at = skip_blanks(actions, at)) < actions.length;
         at += text.length) {
        text = (ls_slice){actions.data + at, actions.length - at};
        text.length = object_length(text);
        const ls_json *action = NULL;
        const ls_status status = ls_json_parse(parser, text, &action, error);
        if (status != LAKESCAN_OK) {
            ls_error_prefix(error, "the log of version %" PRId64 " is damaged at byte %" PRId64,
                            lines->file->version, offset + (int64_t)at);
            return status;
        }
        LS_TRY(lines->visit(lines->state, action, done, error));
    }
    return LAKESCAN_OK;
}

/* Tries the record as one action first. */
static ls_status visit_record(ls_delta_lines *lines, record next, int64_t offset,
                              ls_json_parser *parser, bool *done, ls_error *error) {
    const size_t blanks = skip_blanks(next.text, 0);
    const ls_slice text = {next.text.data + blanks, next.text.length - blanks};
    if (lines->without_files && !next.spans_lines && is_file_action(text) &&
        !may_hold_several(text)) {
        return LAKESCAN_OK;
    }
    const ls_json *action = NULL;
    const ls_status status = ls_json_parse(parser, text, &action, error);
    if (status == LAKESCAN_OK) {
        return lines->visit(lines->state, action, done, error);
    }
    return status == LAKESCAN_OUT_OF_MEMORY
               ? status
               : visit_each(lines, next.text, offset, parser, done, error);
}

static ls_status read_lines(ls_delta_lines *lines, line_reader *from, ls_json_parser *parser,
                            ls_error *error) {
    const int64_t size = from->source.size;
    const int64_t end = lines->end ? lines->end : size;
    record next;
    from->offset = LS_MIN(lines->start, size);
    if (lines->start > 0) {
        /* This record belongs to a range before, and may run far past this one too. */
        LS_TRY(next_record(from, end, &next, error));
    }
    for (bool done = false; !done && from->offset <= end && from->offset < size;) {
        const int64_t offset = from->offset;
        LS_TRY(next_record(from, size, &next, error));
        LS_TRY(visit_record(lines, next, offset, parser, &done, error));
    }
    return LAKESCAN_OK;
}

ls_status ls_delta_lines_read(ls_delta_lines *lines, ls_error *error) {
    ls_text location = {0};
    ls_json_parser *parser = ls_json_parser_create();
    line_reader from = {0};
    ls_status status = parser ? ls_delta_log_open(lines->runtime, lines->folder, lines->file,
                                                  &location, &from.source, error)
                              : LS_OUT_OF_MEMORY(error);
    if (status == LAKESCAN_OK) {
        lines->size = from.source.size;
        status = ls_file_blame(read_lines(lines, &from, parser, error), location.data, error);
    }
    ls_source_close(&from.source);
    ls_buffer_release(from.buffer);
    ls_json_parser_free(parser);
    ls_text_free(&location);
    return status;
}
