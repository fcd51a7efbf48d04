/* Shares parsed footers between the scans of a context. What is cached is a format's open file as
 * parsing left it, without its source. Options are applied afterwards, to each reader's copy. */
#ifndef LS_FILE_FOOTER_CACHE_H
#define LS_FILE_FOOTER_CACHE_H

#include "base/context_cache_interface.h"
#include "file/file.h"

enum { LS_TAIL_BYTES = 64 << 10 }; /* are read at once, in the hope that they hold the footer */

typedef struct ls_footer_buffers {
    ls_buffer *items[2]; /* either may be NULL */
} ls_footer_buffers;

typedef struct ls_footer_parser {
    size_t size; /* of the format's own struct */
    /* Fills the file from its source. */
    ls_status (*parse)(ls_file *file, ls_error *error);
    /* Those that parsing leaves in the file, and that closing it releases. */
    ls_footer_buffers (*buffers)(const ls_file *file);
} ls_footer_parser;

/* Fills a file whose source is open, by parsing or from the cache. If `*cached` is then set, all
 * that the file points to is shared and must not be changed, except the fields of its schema. */
ls_status ls_footer_load(ls_file *file, const ls_footer_parser *parser, const ls_cached **cached,
                         ls_error *error);

/* Frees a file, after a failure too. `cached` may be NULL. */
void ls_footer_close(ls_file *file, const ls_footer_parser *parser, const ls_cached *cached);

#endif
