/* The ORC reader. A stripe is the scan's row group, and an entry of the row index its page. From
 * the outside in:
 *
 *   footer, schema   the file's tail; protobuf reads its messages
 *   stripe           a stripe's footer: where each column's streams are, and how it is encoded
 *   statistics       bounds of stripes and of row index entries
 *   units            nanoseconds or microseconds, for the timestamps of a bare file
 *   column           walks a stripe's rows under a row selection, seeking by the row_index
 *   nesting          follows the selection down through structs, lists and maps
 *   values           collects a leaf's values in their Arrow type: strings, decimals, timestamps
 *   integers, bytes  the run-length encodings
 *   stream           reads and decompresses a stream, one chunk at a time */
#ifndef LS_FILE_ORC_ORC_H
#define LS_FILE_ORC_ORC_H

#include "file/file.h"

extern const ls_file_format ls_orc_format;

#endif
