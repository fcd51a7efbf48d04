/* ORC's timestamps have both any year and nine digits, but no Arrow unit has. A table says which
 * unit it wants; in a bare file, the values decide. */
#ifndef LS_FILE_ORC_UNITS_H
#define LS_FILE_ORC_UNITS_H

#include "file/orc/footer.h"

/* Turns to microseconds each column with years that nanoseconds cannot hold, and refuses one that
 * would lose digits by that. Reads the columns whose statistics do not rule such years out. */
ls_status ls_orc_choose_units(ls_orc_file *file, ls_error *error);

#endif
