/* From the name of a catalog that pyiceberg is set up for, to its URL and settings. */
#ifndef LS_CATALOG_CONFIGURATION_CONFIGURATION_H
#define LS_CATALOG_CONFIGURATION_CONFIGURATION_H

#include "base/arena.h"
#include "store/options.h"

/* Start from {0}. Both sets of options have the user's own over the configured ones. */
typedef struct ls_configuration {
    ls_arena arena;
    const char *url;
    const char *description;  /* of where it comes from; NULL if nothing is configured */
    ls_store_options catalog; /* to connect with: without the identity that is only for S3 */
    ls_store_options tables;
} ls_configuration;

/* Whether the user's text for a catalog is a name, which may be empty, rather than a URL. */
static inline bool ls_configuration_is_name(const char *text) {
    return !strchr(text, ':');
}

/* It is to be freed after a failure too. */
ls_status ls_configuration_load(const char *name, const ls_store_options *given,
                                ls_configuration *configuration, ls_error *error);
void ls_configuration_free(ls_configuration *configuration);

#endif
