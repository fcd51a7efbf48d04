/* Hudi before 1.1 wrote two kinds of timestamp under the wrong label: milliseconds as
 * timestamp-micros, and local timestamps as plain longs. The table's schema says what they are. */
#ifndef LS_TABLE_HUDI_TIMESTAMPS_H
#define LS_TABLE_HUDI_TIMESTAMPS_H

#include "file/file.h"

/* Whether a schema, with the units that Avro declares, has a timestamp of either kind. */
bool ls_hudi_may_mislabel(const ls_field *declared);

/* Where a repair has changed a type; the last is in a list or a map. */
typedef enum ls_hudi_repair {
    LS_HUDI_NO_REPAIR,
    LS_HUDI_PLAIN_REPAIR,
    LS_HUDI_REPEATED_REPAIR
} ls_hudi_repair;

/* Gives the mislabelled leaves of `stored` their declared types. It is part of the schema of
 * `file`, which has just been opened, or of no file if that is NULL. */
ls_hudi_repair ls_hudi_repair_timestamps(const ls_field *declared, ls_field *stored, ls_file *file);

#endif
