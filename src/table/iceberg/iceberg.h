/* Apache Iceberg, format versions 1 to 3, after apache/iceberg's format/spec.md.
 *
 *   discovery            finding the current metadata_file, by the lines of descent in its folder
 *   table, summary       choosing a snapshot and a schema from it, and what a snapshot did
 *   relocation           where the files of a copied table lie
 *   schema, spec         schemas and partition specs; transform and statistics give bounds
 *   manifest             reading manifest lists and manifests
 *   delete_index         which delete files apply to a data file
 *   planner              the splits of a snapshot, with a manifest_task for each data manifest
 *   commit_range         those of a range of snapshots; range_prefetch fetches ahead
 *   difference           the rows that one snapshot changed
 *   payload              a split's deletes as a row mask; see position_ and equality_deletes */
#ifndef LS_TABLE_ICEBERG_ICEBERG_H
#define LS_TABLE_ICEBERG_ICEBERG_H

#include "scan/format.h"

extern const ls_table_format ls_iceberg_format;

#endif
