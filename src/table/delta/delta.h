/* Delta Lake, after delta-io/delta's PROTOCOL.md.
 *
 *   log, segment      the files in _delta_log, and those that make up one version
 *   lines             reading a JSON log file
 *   metadata, schema  the protocol and metaData actions, and what they mean
 *   snapshot          opening a table: which version, and whether it can be read
 *   history           commit times, time travel by them, and the list of commits
 *   action, pruner    a file action, and pruning it or making it a split; statistics and
 *                     generated give the bounds for that
 *   replay            the planner of one version: it prunes blocks, and reconciles them
 *   changes           the planner of a range of commits
 *   commit_range      whether one schema reads all of those
 *   deletion_vector   a split's payload as a row mask
 *   kernel/           the optional engine */
#ifndef LS_TABLE_DELTA_DELTA_H
#define LS_TABLE_DELTA_DELTA_H

#include "scan/format.h"

extern const ls_table_format ls_delta_format;

#endif
