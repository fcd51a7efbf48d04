#include "top_n.h"

#include "duckdb/storage/statistics/numeric_stats.hpp"
#include "filters.h"

namespace lakescan {
namespace {

// Reading fewer rows than this costs less than looking for a bound.
const int64_t LEAST_SEARCHED_ROWS = 1 << 16;

// The value that lies one part in `parts` of the way from `best` to `worst`.
std::optional<lakescan_operand> part_way(lakescan_operand best, const lakescan_operand &worst,
                                         int64_t parts) {
    const auto between = [&](hugeint_t from, hugeint_t to) {
        return from + (to / parts - from / parts);
    };
    switch (best.kind) {
    case LAKESCAN_OPERAND_INTEGER:
    case LAKESCAN_OPERAND_DATE:
    case LAKESCAN_OPERAND_TIMESTAMP:
        best.content.integer = int64_t(between(best.content.integer, worst.content.integer));
        return best;
    case LAKESCAN_OPERAND_DECIMAL: {
        const auto &from = best.content.decimal, &to = worst.content.decimal;
        const hugeint_t value = between({from.high, from.low}, {to.high, to.low});
        best.content.decimal = {value.lower, value.upper};
        return best;
    }
    default: return {};
    }
}

bool has_rows(const Table &table, const Filter &filter, int64_t rows) {
    const auto options = options_of({{"columns", ""}, {"limit", std::to_string(rows)}});
    lakescan_options_set_filter(options.get(), filter.get());
    int64_t found = 0;
    call(lakescan_scan_count, table.derive(options).get(), &found);
    return found == rows;
}

} // namespace

Filter first_bound(ClientContext &context, const Binding &binding, const Filter &exact) {
    auto &table = *binding.table;
    const auto &top = *binding.top_n;
    const auto &statistics = table.statistics(context);
    const auto range = statistics.of_column(context, top.column);
    if (!table.takes_filters() || statistics.rows < LEAST_SEARCHED_ROWS || !range ||
        range->GetStatsType() != StatisticsType::NUMERIC_STATS ||
        !NumericStats::HasMinMax(*range)) {
        return nullptr;
    }
    Operands operands(nullptr);
    const auto column = operands.column({table.fields[top.column].name.c_str()});
    const auto least = operands.constant(NumericStats::Min(*range));
    const auto most = operands.constant(NumericStats::Max(*range));

    for (const int64_t parts : {1024, 32}) {
        if (!least || !most || statistics.rows / parts < 2 * top.rows) {
            continue;
        }
        const auto guess =
            top.descending ? part_way(*most, *least, parts) : part_way(*least, *most, parts);
        if (!guess) {
            break;
        }
        const auto comparison = top.descending ? LAKESCAN_GREATER_OR_EQUAL : LAKESCAN_LESS_OR_EQUAL;
        Filter bound =
            create(lakescan_filter_release, lakescan_filter_compare, &column, comparison, &*guess);
        const Filter both = exact ? all_of({exact, bound}) : bound;
        if (both && has_rows(table, both, top.rows)) {
            return bound;
        }
    }
    return nullptr;
}

} // namespace lakescan
