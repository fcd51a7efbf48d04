/* The kernel engine: delta-kernel-rs replays the log and decodes the files. The version is the one
 * that the native reader found, and files are pruned by its pruner.
 *
 *   plugin   the plugin's interface, and loading it
 *   host     the file access that it is lent
 *   checks   for logs that it would get wrong
 *   kernel   opening a table with it
 *   rows     its files and its batches */
#ifndef LS_TABLE_DELTA_KERNEL_KERNEL_H
#define LS_TABLE_DELTA_KERNEL_KERNEL_H

#include "scan/engine.h"

/* `native` is a Delta table, which may have a refusal, and must outlive the engine. Fails with
 * LAKESCAN_NOT_FOUND, and with `*installed` false, if there is no plugin. */
ls_status ls_kernel_open(const ls_runtime *runtime, const ls_table *native,
                         const ls_settings *settings, bool *installed, ls_engine **engine,
                         ls_error *error);

#endif
