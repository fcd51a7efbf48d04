#include "pushdown.h"

#include "duckdb/optimizer/optimizer_extension.hpp"
#include "duckdb/planner/expression/bound_columnref_expression.hpp"
#include "duckdb/planner/operator/logical_filter.hpp"
#include "duckdb/planner/operator/logical_get.hpp"
#include "filters.h"
#include "table.h"

namespace lakescan {
namespace {

Filter translate_for(const LogicalGet &get, const Expression &condition) {
    const auto &table = *Binding::of(get.bind_data.get()).table;
    if (!lakescan_scan_takes_filters(table.source.scan.get()) || get.ordinality_idx.IsValid()) {
        return nullptr;
    }
    return translate(condition, [&](const Expression &expression) -> const Field * {
        if (expression.GetExpressionClass() != ExpressionClass::BOUND_COLUMN_REF) {
            return nullptr;
        }
        const auto &reference = expression.Cast<BoundColumnRefExpression>();
        if (reference.Depth() > 0 || reference.Binding().table_index != get.table_index) {
            return nullptr;
        }
        const idx_t column = get.GetColumnIndex(reference.Binding()).GetPrimaryIndex();
        return column < table.fields.size() ? &table.fields[column] : nullptr;
    });
}

bool takes_condition(ClientContext &, const LogicalGet &get, Expression &condition) {
    return translate_for(get, condition) != nullptr;
}

void absorb_conditions(LogicalFilter &above, LogicalGet &get) {
    auto &binding = get.bind_data->Cast<Binding>();
    auto &conditions = above.expressions;
    for (idx_t index = 0; index < conditions.size();) {
        Filter filter = translate_for(get, *conditions[index]);
        if (filter && (filter = binding.filter ? all_of({binding.filter, filter}) : filter)) {
            binding.filter = std::move(filter);
            conditions.erase_at(index);
        } else {
            index++;
        }
    }
}

void optimize(OptimizerExtensionInput &input, unique_ptr<LogicalOperator> &plan) {
    for (auto &child : plan->children) {
        optimize(input, child);
    }
    if (plan->type != LogicalOperatorType::LOGICAL_FILTER ||
        plan->children[0]->type != LogicalOperatorType::LOGICAL_GET) {
        return;
    }
    auto &filter = plan->Cast<LogicalFilter>();
    auto &get = plan->children[0]->Cast<LogicalGet>();
    if (get.function.pushdown_expression != takes_condition) {
        return;
    }
    absorb_conditions(filter, get);
    if (!filter.expressions.empty()) {
        return;
    }
    // The scan takes the filter's place, and gives only the columns that the filter passed on.
    vector<ProjectionIndex> passed_on;
    for (const auto &column : filter.GetColumnBindings()) {
        passed_on.push_back(column.column_index);
    }
    get.projection_ids = std::move(passed_on);
    if (filter.has_estimated_cardinality) {
        get.SetEstimatedCardinality(filter.estimated_cardinality);
    }
    plan = std::move(filter.children[0]);
}

} // namespace

void add_pushdown(TableFunction &function) {
    function.projection_pushdown = function.filter_pushdown = function.filter_prune = true;
    function.pushdown_expression = takes_condition;
}

void register_optimizer(DatabaseInstance &database) {
    OptimizerExtension extension;
    extension.optimize_function = optimize;
    OptimizerExtension::Register(DBConfig::GetConfig(database), extension);
}

} // namespace lakescan
