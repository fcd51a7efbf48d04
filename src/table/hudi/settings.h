/* Hudi's own settings. A build without Hudi includes this too, so that it knows their names. */
#ifndef LS_TABLE_HUDI_SETTINGS_H
#define LS_TABLE_HUDI_SETTINGS_H

#include "scan/settings.h"

enum { LS_HUDI_READ_OPTIMIZED, LS_HUDI_SKIP_MERGE, LS_HUDI_STRICT, LS_HUDI_METADATA_LISTING };

#define LS_HUDI_MERGING "a table format that merges log files"

static const ls_format_setting LS_HUDI_SETTINGS[] = {
    [LS_HUDI_READ_OPTIMIZED] = {"read_optimized", .reopens = true, .in_splits = true,
                                .only_for = LS_HUDI_MERGING},
    [LS_HUDI_SKIP_MERGE] = {"skip_merge", .reopens = true, .in_splits = true,
                            .only_for = LS_HUDI_MERGING},
    [LS_HUDI_STRICT] = {"strict", .reopens = true, .in_splits = true},
    [LS_HUDI_METADATA_LISTING] = {"metadata_listing", .usual = true, .reopens = true},
    {0}};

#endif
