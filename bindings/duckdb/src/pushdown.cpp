#include "pushdown.h"

#include "duckdb/optimizer/optimizer_extension.hpp"
#include "duckdb/planner/expression/bound_columnref_expression.hpp"
#include "duckdb/planner/operator/logical_filter.hpp"
#include "duckdb/planner/operator/logical_get.hpp"
#include "duckdb/planner/operator/logical_limit.hpp"
#include "duckdb/planner/operator/logical_top_n.hpp"
#include "filters.h"
#include "table.h"

namespace lakescan {
namespace {

// The column that `expression` refers to, or null.
const Field *find_column(const LogicalGet &get, const Expression &expression) {
    const auto &table = *Binding::of(get.bind_data.get()).table;
    if (expression.GetExpressionClass() != ExpressionClass::BOUND_COLUMN_REF) {
        return nullptr;
    }
    const auto &reference = expression.Cast<BoundColumnRefExpression>();
    if (reference.Depth() > 0 || reference.Binding().table_index != get.table_index) {
        return nullptr;
    }
    const idx_t column = get.GetColumnIndex(reference.Binding()).GetPrimaryIndex();
    return column < table.fields.size() ? &table.fields[column] : nullptr;
}

Filter translate_for(const LogicalGet &get, const Expression &condition) {
    if (!Binding::of(get.bind_data.get()).table->takes_filters()) {
        return nullptr;
    }
    return translate(condition, [&](const Expression &column) { return find_column(get, column); });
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

LogicalGet *as_our_scan(LogicalOperator &plan) {
    auto *get = plan.type == LogicalOperatorType::LOGICAL_GET ? &plan.Cast<LogicalGet>() : nullptr;
    return get && get->function.pushdown_expression == takes_condition ? get : nullptr;
}

void push_filter(unique_ptr<LogicalOperator> &plan) {
    auto &filter = plan->Cast<LogicalFilter>();
    auto *scan = as_our_scan(*filter.children[0]);
    if (!scan) {
        return;
    }
    auto &get = *scan;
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

// Above this, several threads are quicker than a scan with a limit or a search for a bound.
const idx_t MOST_LIMITED_ROWS = 1 << 16;

void push_limit(LogicalLimit &limit) {
    const auto &offset = limit.offset_val;
    if (limit.limit_val.Type() != LimitNodeType::CONSTANT_VALUE ||
        (offset.Type() != LimitNodeType::CONSTANT_VALUE && offset.Type() != LimitNodeType::UNSET)) {
        return;
    }
    const idx_t rows = limit.limit_val.GetConstantValue() +
                       (offset.Type() == LimitNodeType::UNSET ? 0 : offset.GetConstantValue());
    auto *below = limit.children[0].get();
    while (below->type == LogicalOperatorType::LOGICAL_PROJECTION) {
        below = below->children[0].get();
    }
    if (auto *get = as_our_scan(*below); get && rows <= MOST_LIMITED_ROWS) {
        get->bind_data->Cast<Binding>().limit = rows;
    }
}

void push_top_n(LogicalTopN &top) {
    const auto &order = top.orders[0];
    const Expression *key = order.expression.get();
    auto *below = top.children[0].get();
    while (key->GetExpressionClass() == ExpressionClass::BOUND_COLUMN_REF &&
           below->type == LogicalOperatorType::LOGICAL_PROJECTION) {
        key =
            below->expressions[key->Cast<BoundColumnRefExpression>().Binding().column_index].get();
        below = below->children[0].get();
    }
    auto *get = as_our_scan(*below);
    const Field *field = get ? find_column(*get, *key) : nullptr;
    if (!field || !field->comparable || top.limit + top.offset > MOST_LIMITED_ROWS) {
        return;
    }
    auto &binding = get->bind_data->Cast<Binding>();
    binding.top_n = {int64_t(top.limit + top.offset), idx_t(field - binding.table->fields.data()),
                     order.type == OrderType::DESCENDING};
}

void optimize(OptimizerExtensionInput &input, unique_ptr<LogicalOperator> &plan) {
    for (auto &child : plan->children) {
        optimize(input, child);
    }
    switch (plan->type) {
    case LogicalOperatorType::LOGICAL_FILTER: push_filter(plan); break;
    case LogicalOperatorType::LOGICAL_LIMIT: push_limit(plan->Cast<LogicalLimit>()); break;
    case LogicalOperatorType::LOGICAL_TOP_N: push_top_n(plan->Cast<LogicalTopN>()); break;
    default: break;
    }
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
