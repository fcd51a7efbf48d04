/* The header.NAME settings, which go with each request to a catalog. */
#ifndef LS_CATALOG_USER_HEADERS_H
#define LS_CATALOG_USER_HEADERS_H

#include "store/net/http.h"
#include "store/options.h"

void ls_user_headers_add(const ls_store_options *options, ls_http_message *message);

/* Blanks those that a server has echoed. */
void ls_user_headers_conceal(const ls_store_options *options, ls_error *error);

#endif
