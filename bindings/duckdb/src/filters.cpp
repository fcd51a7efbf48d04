#include "filters.h"

#include "duckdb/planner/expression/bound_between_expression.hpp"
#include "duckdb/planner/expression/bound_function_expression.hpp"
#include "duckdb/planner/expression/bound_operator_expression.hpp"
#include "duckdb/planner/filter/expression_filter.hpp"
#include "duckdb/planner/filter/table_filter_functions.hpp"

namespace lakescan {
namespace {

using Operand = std::optional<lakescan_operand>;
using Expressions = vector<unique_ptr<Expression>>;

// What the library refuses to build, such as conditions that nest too deeply, is left to DuckDB.
template <class Function, class... Arguments>
Filter build(Function function, Arguments... arguments) {
    lakescan_filter *filter = nullptr;
    if (function(arguments..., &filter, nullptr) != LAKESCAN_OK) {
        return nullptr;
    }
    return Filter(filter, lakescan_filter_release);
}

Filter join_filters(decltype(lakescan_filter_and) join, const vector<Filter> &filters) {
    vector<const lakescan_filter *> parts;
    for (const auto &filter : filters) {
        if (!filter) {
            return nullptr;
        }
        parts.push_back(filter.get());
    }
    return build(join, parts.data(), parts.size());
}

Filter negate(const Filter &filter) {
    return filter ? build(lakescan_filter_not, filter.get()) : nullptr;
}

Filter is_null(const Operand &subject) {
    return subject ? build(lakescan_filter_is_null, &*subject) : nullptr;
}

Filter compare(const Operand &left, ExpressionType type, const Operand &right) {
    if (!left || !right) {
        return nullptr;
    }
    const auto by = [&](lakescan_comparison comparison) {
        return build(lakescan_filter_compare, &*left, comparison, &*right);
    };
    switch (type) {
    case ExpressionType::COMPARE_EQUAL: return by(LAKESCAN_EQUAL);
    case ExpressionType::COMPARE_NOTEQUAL: return by(LAKESCAN_NOT_EQUAL);
    case ExpressionType::COMPARE_LESSTHAN: return by(LAKESCAN_LESS);
    case ExpressionType::COMPARE_LESSTHANOREQUALTO: return by(LAKESCAN_LESS_OR_EQUAL);
    case ExpressionType::COMPARE_GREATERTHAN: return by(LAKESCAN_GREATER);
    case ExpressionType::COMPARE_GREATERTHANOREQUALTO: return by(LAKESCAN_GREATER_OR_EQUAL);
    case ExpressionType::COMPARE_DISTINCT_FROM:
        return negate(compare(left, ExpressionType::COMPARE_NOT_DISTINCT_FROM, right));
    case ExpressionType::COMPARE_NOT_DISTINCT_FROM: {
        const Filter equal = by(LAKESCAN_EQUAL);
        return join_filters(lakescan_filter_or,
                            {equal ? build(lakescan_filter_is_true, equal.get()) : nullptr,
                             all_of({is_null(left), is_null(right)})});
    }
    default: return nullptr;
    }
}

class Translator {
  public:
    explicit Translator(const Resolver &resolve) : operands(resolve) {}

    Filter exact(const Expression &condition) {
        const auto type = condition.GetExpressionType();
        if (condition.GetExpressionClass() == ExpressionClass::BOUND_CONJUNCTION) {
            vector<Filter> parts;
            for (const auto &child : condition.Cast<BoundConjunctionExpression>().GetChildren()) {
                parts.push_back(exact(*child));
            }
            const bool all = type == ExpressionType::CONJUNCTION_AND;
            return join_filters(all ? lakescan_filter_and : lakescan_filter_or, parts);
        }
        if (const auto boolean = operands.compared(condition)) {
            return compare(boolean, ExpressionType::COMPARE_EQUAL,
                           operands.constant(Value::BOOLEAN(true)));
        }
        switch (condition.GetExpressionClass()) {
        case ExpressionClass::BOUND_OPERATOR:
            return of_operator(type, condition.Cast<BoundOperatorExpression>().GetChildren());
        case ExpressionClass::BOUND_FUNCTION:
            return of_function(condition.Cast<BoundFunctionExpression>());
        default: return nullptr;
        }
    }

    Filter loose(const Expression &condition) {
        if (const auto inner = ExpressionFilter::GetOptionalFilterChild(condition)) {
            return loose(*inner);
        }
        if (condition.GetExpressionClass() == ExpressionClass::BOUND_CONJUNCTION) {
            const bool all = condition.GetExpressionType() == ExpressionType::CONJUNCTION_AND;
            vector<Filter> parts;
            for (const auto &child : condition.Cast<BoundConjunctionExpression>().GetChildren()) {
                if (auto part = loose(*child); part || !all) {
                    parts.push_back(std::move(part));
                }
            }
            const auto join = all ? lakescan_filter_and : lakescan_filter_or;
            return parts.empty() ? nullptr : join_filters(join, parts);
        }
        if (condition.GetExpressionClass() == ExpressionClass::BOUND_FUNCTION) {
            const auto &function = condition.Cast<BoundFunctionExpression>();
            if (function.Function().GetName() == DynamicFilterScalarFun::NAME) {
                return of_top_n(function);
            }
        }
        return exact(condition);
    }

  private:
    Filter of_operator(ExpressionType type, const Expressions &arguments) {
        switch (type) {
        case ExpressionType::OPERATOR_NOT: return negate(exact(*arguments[0]));
        case ExpressionType::OPERATOR_IS_NULL:
            return is_null(operands.tested_for_null(*arguments[0]));
        case ExpressionType::OPERATOR_IS_NOT_NULL:
            return negate(is_null(operands.tested_for_null(*arguments[0])));
        case ExpressionType::COMPARE_IN: return of_list(arguments);
        case ExpressionType::COMPARE_NOT_IN: return negate(of_list(arguments));
        default: return nullptr;
        }
    }

    Filter of_list(const Expressions &arguments) {
        vector<lakescan_operand> all;
        for (const auto &argument : arguments) {
            const auto operand = operands.compared(*argument);
            if (!operand) {
                return nullptr;
            }
            all.push_back(*operand);
        }
        return build(lakescan_filter_in, all.data(), all.data() + 1, all.size() - 1);
    }

    Filter of_function(const BoundFunctionExpression &function) {
        const auto &arguments = function.GetChildren();
        if (BoundComparisonExpression::IsComparison(function)) {
            return compare(operands.compared(*arguments[0]), function.GetExpressionType(),
                           operands.compared(*arguments[1]));
        }
        if (function.GetExpressionType() == ExpressionType::COMPARE_BETWEEN) {
            using Between = BoundBetweenExpression;
            const auto subject = operands.compared(Between::Input(function));
            return all_of({compare(subject, Between::LowerComparisonType(function),
                                   operands.compared(Between::LowerBound(function))),
                           compare(subject, Between::UpperComparisonType(function),
                                   operands.compared(Between::UpperBound(function)))});
        }
        if (arguments.size() != 2 || arguments[0]->GetReturnType().id() != LogicalTypeId::VARCHAR) {
            return nullptr;
        }
        const auto column = operands.compared(*arguments[0]);
        const auto text = operands.compared(*arguments[1]);
        if (!column || column->kind != LAKESCAN_OPERAND_COLUMN || !text ||
            text->kind != LAKESCAN_OPERAND_TEXT) {
            return nullptr;
        }
        return of_text_test(function.Function().GetName(), *column, *text);
    }

    static Filter of_text_test(const Identifier &name, const lakescan_operand &column,
                               const lakescan_operand &text) {
        const auto at = [&](lakescan_place place) {
            return build(lakescan_filter_contains, &column, place, &text);
        };
        if (name == "~~" || name == "!~~") {
            const Filter like = build(lakescan_filter_like, &column, &text, nullptr);
            return name == "~~" ? like : negate(like);
        }
        if (name == "prefix" || name == "starts_with" || name == "^@") {
            return at(LAKESCAN_AT_START);
        }
        if (name == "suffix" || name == "ends_with") {
            return at(LAKESCAN_AT_END);
        }
        return name == "contains" ? at(LAKESCAN_ANYWHERE) : nullptr;
    }

    Filter of_top_n(const BoundFunctionExpression &function) {
        const auto &data = function.BindInfo()->Cast<DynamicFilterFunctionData>().filter_data;
        if (!data || !data->initialized) {
            return nullptr;
        }
        const std::lock_guard<annotated_shared_mutex> guard(data->lock);
        if (data->constant.IsNull()) {
            return nullptr;
        }
        return compare(operands.compared(*function.GetChildren()[0]), data->comparison_type,
                       operands.constant(data->constant));
    }

    Operands operands;
};

} // namespace

Filter translate(const Expression &condition, const Resolver &resolve) {
    return Translator(resolve).exact(condition);
}

Filter translate_loosely(const Expression &condition, const Resolver &resolve) {
    return Translator(resolve).loose(condition);
}

Filter all_of(const vector<Filter> &filters) {
    return join_filters(lakescan_filter_and, filters);
}

} // namespace lakescan
