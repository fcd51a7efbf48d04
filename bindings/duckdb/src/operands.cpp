#include "operands.h"

#include "duckdb/common/types/uuid.hpp"
#include "duckdb/function/scalar/struct_utils.hpp"
#include "duckdb/planner/expression/bound_cast_expression.hpp"
#include "duckdb/planner/expression/bound_constant_expression.hpp"
#include "duckdb/planner/expression/bound_function_expression.hpp"

namespace lakescan {
namespace {

// The digits after the seconds' point, or -1 for other types than times and timestamps.
int32_t time_scale(LogicalTypeId type) {
    switch (type) {
    case LogicalTypeId::TIMESTAMP_SEC: return 0;
    case LogicalTypeId::TIMESTAMP_MS: return 3;
    case LogicalTypeId::TIME:
    case LogicalTypeId::TIMESTAMP:
    case LogicalTypeId::TIMESTAMP_TZ: return 6;
    case LogicalTypeId::TIME_NS:
    case LogicalTypeId::TIMESTAMP_NS:
    case LogicalTypeId::TIMESTAMP_TZ_NS: return 9;
    default: return -1;
    }
}

bool is_time(LogicalTypeId type) {
    return type == LogicalTypeId::TIME || type == LogicalTypeId::TIME_NS;
}

lakescan_operand integer_operand(lakescan_operand_kind kind, int64_t integer, int32_t scale = 0) {
    lakescan_operand operand{kind, scale, {}};
    operand.content.integer = integer;
    return operand;
}

lakescan_operand decimal_operand(hugeint_t unscaled, int32_t scale) {
    lakescan_operand operand{LAKESCAN_OPERAND_DECIMAL, scale, {}};
    operand.content.decimal = {unscaled.lower, unscaled.upper};
    return operand;
}

lakescan_operand bytes_operand(lakescan_operand_kind kind, const void *data, size_t length) {
    lakescan_operand operand{kind, 0, {}};
    operand.content.bytes = {data, length};
    return operand;
}

// lakescan compares integers and decimals by value, so it needs no cast that keeps every value.
bool keeps_values(const LogicalType &from, const LogicalType &to) {
    if (from.IsIntegral() && to.IsIntegral()) {
        return GetTypeIdSize(to.InternalType()) > GetTypeIdSize(from.InternalType()) &&
               (to.IsSigned() || from.IsUnsigned());
    }
    uint8_t width = 0, scale = 0;
    return (from.IsIntegral() || from.id() == LogicalTypeId::DECIMAL) &&
           to.id() == LogicalTypeId::DECIMAL && from.GetDecimalProperties(width, scale) &&
           DecimalType::GetScale(to) >= scale &&
           DecimalType::GetWidth(to) - DecimalType::GetScale(to) >= width - scale;
}

const Expression &without_widening(const Expression &expression) {
    if (!BoundCastExpression::IsCast(expression)) {
        return expression;
    }
    const auto &child = BoundCastExpression::Child(expression.Cast<BoundFunctionExpression>());
    return keeps_values(child.GetReturnType(), expression.GetReturnType()) ? without_widening(child)
                                                                           : expression;
}

} // namespace

bool is_ordinary(const Value &value) {
    const auto type = value.type().id();
    if (type == LogicalTypeId::DATE) {
        return std::abs(int64_t(value.GetValueUnsafe<int32_t>())) < INT32_MAX;
    }
    if (time_scale(type) < 0) {
        return true;
    }
    const auto ticks = value.GetValueUnsafe<int64_t>();
    const int64_t day = Interval::MICROS_PER_DAY * (time_scale(type) == 9 ? 1000 : 1);
    return is_time(type) ? ticks >= 0 && ticks < day : ticks > -INT64_MAX && ticks < INT64_MAX;
}

std::optional<lakescan_operand> Operands::constant(const Value &value) {
    const auto &type = value.type();
    if (value.IsNull()) {
        return integer_operand(LAKESCAN_OPERAND_NULL, 0);
    }
    if (!is_ordinary(value)) {
        return {};
    }
    if (const int32_t scale = time_scale(type.id()); scale >= 0) {
        const auto kind = is_time(type.id()) ? LAKESCAN_OPERAND_TIME : LAKESCAN_OPERAND_TIMESTAMP;
        return integer_operand(kind, value.GetValueUnsafe<int64_t>(), scale);
    }
    switch (type.id()) {
    case LogicalTypeId::BOOLEAN:
        return integer_operand(LAKESCAN_OPERAND_BOOLEAN, BooleanValue::Get(value));
    case LogicalTypeId::TINYINT:
    case LogicalTypeId::SMALLINT:
    case LogicalTypeId::INTEGER:
    case LogicalTypeId::BIGINT:
    case LogicalTypeId::UTINYINT:
    case LogicalTypeId::USMALLINT:
    case LogicalTypeId::UINTEGER:
        return integer_operand(LAKESCAN_OPERAND_INTEGER, value.GetValue<int64_t>());
    case LogicalTypeId::UBIGINT:
    case LogicalTypeId::HUGEINT: return decimal_operand(value.GetValue<hugeint_t>(), 0);
    case LogicalTypeId::DECIMAL:
        return decimal_operand(IntegralValue::Get(value), DecimalType::GetScale(type));
    case LogicalTypeId::FLOAT:
    case LogicalTypeId::DOUBLE: {
        lakescan_operand operand{LAKESCAN_OPERAND_FLOAT, 0, {}};
        operand.content.real = value.GetValue<double>();
        return operand;
    }
    case LogicalTypeId::DATE:
        return integer_operand(LAKESCAN_OPERAND_DATE, value.GetValueUnsafe<int32_t>());
    case LogicalTypeId::VARCHAR:
    case LogicalTypeId::BLOB: {
        const auto &bytes = StringValue::Get(value);
        const bool text = type.id() == LogicalTypeId::VARCHAR;
        return bytes_operand(text ? LAKESCAN_OPERAND_TEXT : LAKESCAN_OPERAND_BYTES, bytes.data(),
                             bytes.size());
    }
    case LogicalTypeId::UUID: {
        auto &bytes = uuids.emplace_back();
        BaseUUID::ToBlob(value.GetValueUnsafe<hugeint_t>(), bytes.data());
        return bytes_operand(LAKESCAN_OPERAND_BYTES, bytes.data(), bytes.size());
    }
    default: return {};
    }
}

lakescan_operand Operands::column(vector<const char *> path) {
    const auto &names = paths.emplace_back(std::move(path));
    lakescan_operand operand{LAKESCAN_OPERAND_COLUMN, 0, {}};
    operand.content.column = {names.data(), names.size()};
    return operand;
}

const Field *Operands::find_field(const Expression &expression, vector<const char *> &path) const {
    const Field *field = nullptr;
    const auto kind = expression.GetExpressionClass();
    if (kind == ExpressionClass::BOUND_REF || kind == ExpressionClass::BOUND_COLUMN_REF) {
        field = resolve(expression);
    } else if (kind == ExpressionClass::BOUND_FUNCTION) {
        const auto &function = expression.Cast<BoundFunctionExpression>();
        const auto &name = function.Function().GetName();
        if (name != "struct_extract" && name != "struct_extract_at") {
            return nullptr;
        }
        const Field *parent = find_field(*function.GetChildren()[0], path);
        if (parent && !parent->fields.empty()) {
            field = &parent->fields[function.BindInfo()->Cast<StructExtractBindData>().index];
        }
    }
    if (!field || field->type != expression.GetReturnType()) {
        return nullptr;
    }
    path.push_back(field->name.c_str());
    return field;
}

std::optional<lakescan_operand> Operands::compared(const Expression &expression) {
    if (expression.GetExpressionClass() == ExpressionClass::BOUND_CONSTANT) {
        return constant(expression.Cast<BoundConstantExpression>().GetValue());
    }
    vector<const char *> path;
    const Field *field = find_field(without_widening(expression), path);
    if (!field || !field->comparable) {
        return {};
    }
    return column(std::move(path));
}

std::optional<lakescan_operand> Operands::tested_for_null(const Expression &expression) {
    vector<const char *> path;
    const Field *field = find_field(without_widening(expression), path);
    // DuckDB takes a variant that holds a null for a null.
    if (!field || field->type.id() == LogicalTypeId::VARIANT) {
        return {};
    }
    return column(std::move(path));
}

} // namespace lakescan
