#include "projection.h"

#include <numeric>

#include "duckdb/planner/expression/bound_reference_expression.hpp"
#include "duckdb/planner/filter/expression_filter.hpp"

namespace lakescan {
namespace {

void collect_paths(const ColumnIndex &index, const vector<Field> &siblings, vector<idx_t> path,
                   std::set<vector<idx_t>> &paths) {
    path.push_back(index.GetPrimaryIndex());
    const auto &fields = siblings[path.back()].fields;
    if (fields.empty() || !index.HasChildren()) {
        paths.insert(path);
        return;
    }
    for (const auto &child : index.GetChildIndexes()) {
        collect_paths(child, fields, path, paths);
    }
}

} // namespace

Projection::Projection(const Table &table, const TableFunctionInitInput &input,
                       const vector<TableFilters::Condition> &remainder)
    : table(table) {
    vector<idx_t> places = input.projection_ids;
    if (places.empty()) {
        places.resize(input.column_indexes.size());
        std::iota(places.begin(), places.end(), 0);
    }

    vector<unique_ptr<Expression>> conditions;
    for (const auto &[expression, field, place] : remainder) {
        const idx_t in_chunk = std::find(places.begin(), places.end(), place) - places.begin();
        if (in_chunk == places.size()) {
            places.push_back(place);
        }
        conditions.push_back(expression->Copy());
        ExpressionFilter::ReplaceExpressionRecursive(
            conditions.back(), BoundReferenceExpression(field->type, in_chunk));
    }
    if (!conditions.empty()) {
        condition = BoundConjunctionExpression::Create(ExpressionType::CONJUNCTION_AND,
                                                       std::move(conditions));
    }

    std::set<idx_t> read;
    for (const idx_t place : places) {
        if (const auto &index = input.column_indexes[place]; !index.IsVirtualColumn()) {
            collect_paths(index, table.fields, {}, paths);
            read.insert(index.GetPrimaryIndex());
        }
    }
    for (const idx_t place : places) {
        const auto found = read.find(input.column_indexes[place].GetPrimaryIndex());
        const Field *field = found == read.end() ? nullptr : &table.fields[*found];
        columns.push_back({field ? field->type : LogicalType::BOOLEAN, field,
                           idx_t(std::distance(read.begin(), found))});
    }
}

void Projection::select_columns(lakescan_options *options) const {
    call(lakescan_options_set, options, "columns", "");
    for (const auto &path : paths) {
        vector<const char *> names;
        const auto *siblings = &table.fields;
        for (const idx_t index : path) {
            names.push_back((*siblings)[index].name.c_str());
            siblings = &(*siblings)[index].fields;
        }
        call(lakescan_options_add_column, options, names.data(), names.size());
    }
}

} // namespace lakescan
