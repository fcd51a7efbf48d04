/* YAML as a tree of JSON's structs, through libyaml. Every scalar is a string, as in StrictYAML. */
#ifndef LS_CATALOG_CONFIGURATION_YAML_TREE_H
#define LS_CATALOG_CONFIGURATION_YAML_TREE_H

#include "base/json.h"

/* `*root` is NULL if the text has no document. Keys and strings end with a zero. No message repeats
 * any of the text. */
ls_status ls_yaml_parse(ls_slice text, ls_arena *arena, const ls_json **root, ls_error *error);

#endif
