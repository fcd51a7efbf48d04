#include "table_filters.h"

#include "duckdb/planner/filter/expression_filter.hpp"
#include "duckdb/planner/filter/table_filter_functions.hpp"
#include "filters.h"

namespace lakescan {
namespace {

Resolver only_column(const Field *field) {
    return [field](const Expression &) { return field; };
}

} // namespace

TableFilters::TableFilters(const Binding &binding, const TableFunctionInitInput &input) {
    const auto &table = *binding.table;
    vector<Filter> translated;
    if (binding.filter) {
        translated.push_back(binding.filter);
    }
    if (input.filters) {
        const bool takes_filters = table.takes_filters();
        for (const auto &entry : *input.filters) {
            const idx_t place = entry.GetIndex();
            const auto &filter = ExpressionFilter::GetExpressionFilter(entry.Filter(), "lakescan");
            const auto &field = table.fields[input.column_indexes[place].GetPrimaryIndex()];
            add({filter.expr.get(), &field, place}, false, takes_filters ? &translated : nullptr);
        }
    }
    if (!translated.empty() && !(exact = all_of(translated))) {
        throw InvalidInputException("the filter on %s is too large", table.source.title);
    }
}

void TableFilters::add(const Condition &condition, bool optional, vector<Filter> *translated) {
    const auto &expression = *condition.expression;
    if (expression.GetExpressionType() == ExpressionType::CONJUNCTION_AND) {
        for (const auto &part : expression.Cast<BoundConjunctionExpression>().GetChildren()) {
            add({part.get(), condition.field, condition.place}, optional, translated);
        }
        return;
    }
    if (const auto inner = ExpressionFilter::GetOptionalFilterChild(expression)) {
        add({inner.get(), condition.field, condition.place}, true, translated);
        return;
    }
    if (!optional && !ExpressionFilter::IsOptionalExpression(expression)) {
        auto filter = translated ? translate(expression, only_column(condition.field)) : nullptr;
        if (filter) {
            translated->push_back(std::move(filter));
            return;
        }
        remainder.push_back(condition);
    }
    if (ExpressionFilter::ContainsInternalFunction(expression, DynamicFilterScalarFun::NAME)) {
        bounds.push_back({condition, ""});
    } else {
        hints.push_back(condition);
    }
}

void TableFilters::tighten(ClientContext &context, const Scan &scan) {
    for (const auto &[expression, field, place] : hints) {
        if (Probe::can_test(*expression, *field)) {
            probes.push_back(make_uniq<Probe>(context, *expression, *field));
            probes.back()->tighten(scan);
        } else if (const Filter filter = translate_loosely(*expression, only_column(field))) {
            call(lakescan_scan_tighten, scan.get(), filter.get());
        }
    }
}

void TableFilters::tighten_again(const Scan &scan) {
    const std::unique_lock<std::mutex> guard(lock, std::try_to_lock);
    if (!guard) {
        return;
    }
    for (auto &[condition, latest] : bounds) {
        const Filter filter =
            translate_loosely(*condition.expression, only_column(condition.field));
        if (string text = filter ? format_filter(filter) : latest; text != latest) {
            call(lakescan_scan_tighten, scan.get(), filter.get());
            latest = std::move(text);
        }
    }
}

} // namespace lakescan
