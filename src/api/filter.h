/* What the filter builder shares with the calls that tighten a scan. */
#ifndef LS_API_FILTER_H
#define LS_API_FILTER_H

#include "expr/parser.h"

/* Refuses an operand that is a value. The syntax lives in `arena`. */
ls_status ls_operand_take_column(const lakescan_operand *operand, ls_arena *arena,
                                 const ls_syntax **column, ls_error *error);

#endif
