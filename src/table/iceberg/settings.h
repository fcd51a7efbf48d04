/* Iceberg's own settings. A build without Iceberg includes this too, to know their names. */
#ifndef LS_TABLE_ICEBERG_SETTINGS_H
#define LS_TABLE_ICEBERG_SETTINGS_H

#include "scan/settings.h"

enum { LS_ICEBERG_GUESS_LATEST, LS_ICEBERG_RELOCATE };

static const ls_format_setting LS_ICEBERG_SETTINGS[] = {
    [LS_ICEBERG_GUESS_LATEST] = {"guess_latest", .variable = "LAKESCAN_GUESS_LATEST"},
    [LS_ICEBERG_RELOCATE] = {"relocate", .usual = true, .reopens = true},
    {0}};

#endif
