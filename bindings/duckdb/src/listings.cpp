#include "listings.h"

#include "duckdb/optimizer/optimizer_extension.hpp"
#include "duckdb/planner/expression/bound_columnref_expression.hpp"
#include "duckdb/planner/expression_iterator.hpp"
#include "duckdb/planner/operator/logical_get.hpp"
#include "session.h"

namespace lakescan {
namespace {

using Operators = vector<const LogicalOperator *>;

// `above` ends with the scan's parent. Only a projection is sure to pass on no more than it names.
bool uses_columns(const LogicalGet &tables, const Operators &above) {
    bool used = false;
    const auto note_column = [&](ProjectionIndex place) {
        const auto &name = tables.GetColumnName(tables.GetColumnIndex(place));
        used |= name == "column_count" || name == "sql";
    };
    for (const auto &filter : tables.table_filters) {
        note_column(filter.GetIndex());
    }
    const auto note = [&](const BoundColumnRefExpression &reference) {
        if (reference.Binding().table_index == tables.table_index) {
            note_column(reference.Binding().column_index);
        }
    };
    for (auto user = above.rbegin(); user != above.rend(); ++user) {
        for (const auto &expression : (*user)->expressions) {
            ExpressionIterator::VisitExpression<BoundColumnRefExpression>(*expression, note);
        }
        if ((*user)->type != LogicalOperatorType::LOGICAL_FILTER) {
            return used || (*user)->type != LogicalOperatorType::LOGICAL_PROJECTION;
        }
    }
    return true;
}

struct Listed {
    bool tables = false, columns = false;
};

void find_listings(const LogicalOperator &plan, Operators &above, Listed &listed) {
    if (plan.type == LogicalOperatorType::LOGICAL_GET) {
        const auto &get = plan.Cast<LogicalGet>();
        const bool tables = get.function.GetName() == "duckdb_tables";
        listed.tables |= tables;
        listed.columns |=
            tables ? uses_columns(get, above) : get.function.GetName() == "duckdb_columns";
    }
    above.push_back(&plan);
    for (const auto &child : plan.children) {
        find_listings(*child, above, listed);
    }
    above.pop_back();
}

} // namespace

void register_listing_check(DBConfig &config) {
    OptimizerExtension extension;
    extension.optimize_function = [](OptimizerExtensionInput &input,
                                     unique_ptr<LogicalOperator> &plan) {
        Operators above;
        Listed listed;
        find_listings(*plan, above, listed);
        Session::of(input.context).lists_only_names = listed.tables && !listed.columns;
    };
    OptimizerExtension::Register(config, extension);
}

} // namespace lakescan
