/* Just enough of a FlatBuffers writer for Arrow's messages.
 *
 * It writes front to back: a parent first, then its children, which are linked in afterwards.
 * Objects are known by their position in the text. Every field of a table gets eight aligned
 * bytes, which on a little-endian machine hold a scalar of any width. Once the text has failed,
 * all calls are harmless. */
#ifndef CLI_FORMAT_FLATBUFFER_H
#define CLI_FORMAT_FLATBUFFER_H

#include "base/text.h"

/* Empties the text and adds the root table. */
size_t cli_flat_root(ls_text *flat, int field_count);

/* Adds a table whose fields are all absent. */
size_t cli_flat_table(ls_text *flat, int field_count);

/* Gives a table's field a scalar value, or points it to an object that was added later. */
void cli_flat_set(ls_text *flat, size_t table, int field, int64_t value);
void cli_flat_link(ls_text *flat, size_t table, int field, size_t object);

size_t cli_flat_string(ls_text *flat, ls_slice string);

/* Adds a vector of scalars or structs, aligned to eight bytes. */
size_t cli_flat_vector(ls_text *flat, ls_slice elements, size_t element_size);

/* Adds a vector of tables, each of which must then be linked. */
size_t cli_flat_table_vector(ls_text *flat, size_t count);
void cli_flat_link_element(ls_text *flat, size_t vector, size_t index, size_t table);

/* Pads the text to a multiple of eight bytes. */
void cli_flat_finish(ls_text *flat);

#endif
