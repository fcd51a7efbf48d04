/* Calls in Thrift's binary protocol, without frames. A reply is read to the same tree as JSON, of
 * strings alone, by a list of the fields that are wanted. */
#ifndef LS_CATALOG_HIVE_THRIFT_H
#define LS_CATALOG_HIVE_THRIFT_H

#include "base/json.h"
#include "catalog/hive/connection.h"

/* Lists of them end with a NULL name. Any other field is skipped. */
typedef struct ls_thrift_field {
    int16_t id;
    const char *name;
    const struct ls_thrift_field *fields; /* of a struct, or of a list's structs */
} ls_thrift_field;

/* Each struct that is started must be ended, and so must the call. */
void ls_thrift_start_call(const char *method, ls_text *out);
void ls_thrift_start_struct(int16_t id, ls_text *out);
void ls_thrift_end(ls_text *out);
void ls_thrift_add_string(int16_t id, ls_slice value, ls_text *out);
void ls_thrift_add_int16(int16_t id, int16_t value, ls_text *out);

/* A list of one number. */
void ls_thrift_add_int32_list(int16_t id, int32_t value, ls_text *out);

/* A list of `count` strings: `*first` and those after it, which it moves past. */
void ls_thrift_add_strings(int16_t id, const ls_json **first, size_t count, ls_text *out);

/* `fields` are those of the result: 0 for the value, and the others for exceptions. A method that
 * the server lacks is LAKESCAN_UNSUPPORTED with `*unknown` set, and the connection then still
 * serves. */
ls_status ls_thrift_call(ls_hive_connection *connection, const ls_text *call,
                         const ls_thrift_field *fields, ls_arena *arena, const ls_json **result,
                         bool *unknown, ls_error *error);

#endif
