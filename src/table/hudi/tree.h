/* Hudi keeps the same facts as JSON in one version and as Avro in the next, so its metadata is
 * all read as JSON trees. Bytes are strings there, and decimals and times their stored integers. */
#ifndef LS_TABLE_HUDI_TREE_H
#define LS_TABLE_HUDI_TREE_H

#include "base/cursor.h"
#include "base/json.h"
#include "file/avro/schema.h"
#include "store/store.h"

/* An object or an array while it grows. Start from {node}. */
typedef struct ls_hudi_branch {
    ls_json *node;
    ls_json *last; /* its last member so far */
} ls_hudi_branch;

/* Appends a copy of `member`, without its `next`. NULL when memory is out. */
ls_json *ls_hudi_branch_add(ls_hudi_branch *branch, ls_json member, ls_arena *arena);

/* Decodes a datum that fills `bytes`. A map is an object, and so is a union of several types, with
 * its value under "member0", "member1" and so on, as Spark has it. */
ls_status ls_hudi_tree_of_datum(ls_cursor bytes, const ls_avro_type *type, ls_arena *arena,
                                ls_json **root, ls_error *error);

/* Start from {0}. */
typedef struct ls_hudi_document {
    ls_arena arena;
    ls_json_parser *parser;
    const ls_json *root; /* NULL for an empty file */
} ls_hudi_document;

/* Reads JSON, or an Avro container of one record, from a file or from `content` that stands for
 * one. The document is to be freed after a failure too. */
ls_status ls_hudi_document_read(const ls_runtime *runtime, const char *location,
                                ls_hudi_document *document, ls_error *error);
ls_status ls_hudi_document_parse(const ls_runtime *runtime, const char *location, ls_slice content,
                                 ls_hudi_document *document, ls_error *error);
void ls_hudi_document_free(ls_hudi_document *document);

#endif
