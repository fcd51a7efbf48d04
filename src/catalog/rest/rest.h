/* An Iceberg REST catalog, and its configuration. */
#ifndef LS_CATALOG_REST_REST_H
#define LS_CATALOG_REST_REST_H

#include "catalog/catalog.h"
#include "catalog/client.h"

typedef struct ls_rest {
    ls_catalog base;
    ls_catalog_client client;
    const char *routes;             /* what the paths of namespaces and tables follow */
    const char *separator;          /* of a namespace's levels, encoded */
    ls_catalog_reply configuration; /* its defaults and overrides */
    const char *aws_region;         /* if the URL is AWS's own; else NULL */
} ls_rest;

/* The server's override, else `given`, which may be NULL, else the server's default. */
ls_slice ls_rest_setting(const ls_rest *rest, const char *key, const char *given);

#endif
