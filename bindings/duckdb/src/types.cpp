#include "types.h"

#include <deque>

#include "duckdb/common/arrow/schema_metadata.hpp"

namespace lakescan {
namespace {

// A copy of a schema with what DuckDB's importer would refuse or confuse put right.
class ImportableSchema {
  public:
    ArrowSchema *copy(const ArrowSchema &schema) {
        auto &node = nodes.emplace_back(schema);
        if (has_format(schema, "e")) {
            node.format = "f";
        }
        auto &children = child_lists.emplace_back();
        for (const auto &name : name_lists.emplace_back(distinct_names(schema))) {
            children.push_back(copy(*schema.children[children.size()]));
            children.back()->name = name.c_str();
        }
        node.children = children.data();
        return &node;
    }

  private:
    std::deque<ArrowSchema> nodes;
    std::deque<vector<ArrowSchema *>> child_lists;
    std::deque<vector<string>> name_lists;
};

bool is_comparable(const ArrowSchema &schema, const LogicalType &type) {
    if (type.id() != LogicalTypeId::VARCHAR) {
        return !type.IsNested() && type.id() != LogicalTypeId::SQLNULL &&
               type.id() != LogicalTypeId::INTERVAL && type.id() != LogicalTypeId::GEOMETRY;
    }
    const ArrowSchemaMetadata metadata(schema.metadata);
    return metadata.GetOption("lakescan:char_length").empty() &&
           metadata.GetOption("lakescan:collation").empty();
}

Field field_of(const ArrowSchema &schema, const LogicalType &type) {
    Field field{schema.name, type, is_comparable(schema, type), {}};
    if (type.id() == LogicalTypeId::STRUCT) {
        for (const auto &child : StructType::GetChildTypes(type)) {
            field.fields.push_back(field_of(*schema.children[field.fields.size()], child.second));
        }
    }
    return field;
}

} // namespace

unique_ptr<ArrowType> import_type(ClientContext &context, const ArrowSchema &column) {
    ImportableSchema importable;
    return ArrowType::GetArrowLogicalType(context, *importable.copy(column));
}

vector<Field> fields_of(ClientContext &context, const ArrowSchema &parent) {
    vector<Field> fields;
    for (int64_t index = 0; index < parent.n_children; index++) {
        const auto &column = *parent.children[index];
        fields.push_back(field_of(column, import_type(context, column)->GetDuckType(true)));
    }
    return fields;
}

vector<string> distinct_names(const ArrowSchema &parent) {
    vector<string> names;
    for (int64_t index = 0; index < parent.n_children; index++) {
        const char *name = parent.children[index]->name;
        names.push_back(name && *name ? name : "v" + std::to_string(index));
    }
    QueryResult::DeduplicateColumns(names);
    return names;
}

} // namespace lakescan
