/* The table formats of this build, and telling which one a location holds. */
#ifndef LS_API_FORMATS_H
#define LS_API_FORMATS_H

#include "scan/format.h"

/* The tables of settings that formats declare, for ls_settings_set_among. */
extern const ls_format_setting *const ls_format_settings[];

/* The format of this name, or an error that lists those there are. */
ls_status ls_format_find(const char *name, const ls_table_format **format, ls_error *error);

/* NULL if the build lacks it. */
const ls_table_format *ls_format_of_plain_files(void);

/* A folder without a marker, and a glob, are plain files. */
ls_status ls_format_detect(const ls_runtime *runtime, const char *location,
                           const ls_table_format **format, ls_error *error);

/* While a remote table is being opened: asks at once for what the format reads first. */
void ls_format_prefetch(const ls_runtime *runtime, const ls_table_format *format,
                        const char *location);

#endif
