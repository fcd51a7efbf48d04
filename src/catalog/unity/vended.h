/* The temporary credentials that Unity gives for one table's files. */
#ifndef LS_CATALOG_UNITY_VENDED_H
#define LS_CATALOG_UNITY_VENDED_H

#include "catalog/unity/unity.h"

/* Needs the table's id and location. Where the server vends none, the user's own may serve all the
 * same, so its reason is kept for when the store denies them. */
ls_status ls_unity_take_credentials(ls_unity_table *table, const ls_runtime *runtime,
                                    ls_error *error);

#endif
