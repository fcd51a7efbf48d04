/* The settings that only plain files have. Every build takes them, so this is all in a header. */
#ifndef LS_TABLE_FOLDER_SETTINGS_H
#define LS_TABLE_FOLDER_SETTINGS_H

#include "scan/settings.h"

enum { LS_FOLDER_MERGE_SCHEMAS, LS_FOLDER_HIVE_PARTITIONING };

static const ls_format_setting LS_FOLDER_SETTINGS[] = {
    [LS_FOLDER_MERGE_SCHEMAS] = {"merge_schemas", .usual = true, .reopens = true},
    [LS_FOLDER_HIVE_PARTITIONING] = {"hive_partitioning", .usual = true, .reopens = true},
    {0}};

#endif
