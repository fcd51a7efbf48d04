/* A stamp tells whether a metadata file is still the one that something was worked out from. Unlike
 * ls_source_identity it serves for a file that was written a moment ago, so it may miss a change in
 * place that keeps the file's size and comes within one tick of the clock. */
#ifndef LS_STORE_STAMP_H
#define LS_STORE_STAMP_H

#include "store/prefetch.h"

/* Both give 0 if the file has no stamp or cannot be reached; its reader will meet the failure. */

/* Of the file as reading it would find it. A request is left in `held`, for that reading to use. */
ls_uint128 ls_stamp_for_reading(const ls_runtime *runtime, const char *location, ls_prefetch *held);

/* Of the file as the store has it now, at the cost of one small request. Unless that confirms the
 * reply that was kept from opening the table, no reply from then is used again. */
ls_uint128 ls_stamp_now(const ls_runtime *runtime, const char *location);

#endif
