#include "statistics.h"

#include "duckdb/common/vector/flat_vector.hpp"
#include "duckdb/storage/statistics/numeric_stats.hpp"
#include "duckdb/storage/statistics/string_stats.hpp"
#include "operands.h"
#include "table.h"

namespace lakescan {
namespace {

// A widened bound can have more digits than its column, and DuckDB's type could not hold it.
bool fits_precision(const ArrowArray &decimals, const LogicalType &type) {
    const auto *values = static_cast<const hugeint_t *>(decimals.buffers[1]);
    const hugeint_t limit = Hugeint::POWERS_OF_TEN[DecimalType::GetWidth(type)];
    return values[0] > -limit && values[0] < limit && values[1] > -limit && values[1] < limit;
}

// The whole table as one partition, from which DuckDB takes min, max and count.
class WholeTable final : public PartitionRowGroup {
  public:
    WholeTable(ClientContext &context, Handle<Table> table)
        : context(context), table(std::move(table)) {}
    unique_ptr<BaseStatistics> GetColumnStatistics(const StorageIndex &index) override {
        return table->statistics(context).of_column(context, index.GetPrimaryIndex());
    }
    bool MinMaxIsExact(const StorageIndex &index) override {
        return table->statistics(context).has_exact_range(index.GetPrimaryIndex());
    }
    bool HasPendingWrites() override {
        return false;
    }

  private:
    ClientContext &context;
    Handle<Table> table;
};

unique_ptr<NodeStatistics> cardinality(ClientContext &context, const FunctionData *data) {
    // DuckDB would take an unknown number for one row, and build every join's hash table from it.
    const idx_t guess = 1000000;
    const int64_t rows = Binding::of(data).table->statistics(context).rows;
    return rows < 0 ? make_uniq<NodeStatistics>(guess) : make_uniq<NodeStatistics>(rows, rows);
}

unique_ptr<BaseStatistics> column_statistics(ClientContext &context, const FunctionData *data,
                                             column_t column) {
    return Binding::of(data).table->statistics(context).of_column(context, column);
}

vector<PartitionStatistics> partition_statistics(ClientContext &context,
                                                 GetPartitionStatsInput &input) {
    const auto &binding = Binding::of(input.bind_data);
    const auto &statistics = binding.table->statistics(context);
    if (statistics.rows < 0 || binding.filter) {
        return {};
    }
    PartitionStatistics whole;
    whole.count = statistics.rows;
    whole.count_type =
        statistics.has_exact_rows ? CountType::COUNT_EXACT : CountType::COUNT_APPROXIMATE;
    whole.partition_row_group = make_shared_ptr<WholeTable>(context, binding.table);
    return {whole};
}

} // namespace

Statistics::Statistics(const Scan &scan, const vector<Field> &fields)
    : fields(fields),
      statistics(create(lakescan_statistics_release, lakescan_scan_statistics, scan.get())),
      bounds(make_shared_ptr<Batch>()) {
    has_exact_rows = lakescan_statistics_rows(statistics.get(), &rows) == LAKESCAN_PRECISION_EXACT;
    call(lakescan_statistics_values, statistics.get(), &schema.arrow_schema, &bounds->arrow_array);
}

unique_ptr<BaseStatistics> Statistics::of_column(ClientContext &context, idx_t column) const {
    if (column >= fields.size() || !fields[column].comparable) {
        return nullptr;
    }
    auto result = BaseStatistics::CreateUnknown(fields[column].type);
    int64_t nulls = -1;
    lakescan_statistics_null_count(statistics.get(), column, &nulls);
    if (nulls == 0) {
        result.Set(StatsInfo::CANNOT_HAVE_NULL_VALUES);
    }
    add_range(context, column, result);
    return result.ToUnique();
}

bool Statistics::has_exact_range(idx_t column) const {
    return lakescan_statistics_minimum(statistics.get(), column) == LAKESCAN_PRECISION_EXACT &&
           lakescan_statistics_maximum(statistics.get(), column) == LAKESCAN_PRECISION_EXACT;
}

void Statistics::add_range(ClientContext &context, idx_t column, BaseStatistics &result) const {
    const auto &field = fields[column];
    auto &array = *bounds->arrow_array.children[column];
    // Between equal bounds, a float can still be both -0.0 and 0.0.
    if (array.null_count != 0 || field.type.IsFloating() ||
        (field.type.id() == LogicalTypeId::DECIMAL && !fits_precision(array, field.type))) {
        return;
    }
    Vector both(field.type, 2);
    FlatVector::SetSize(both, 2);
    VectorReader reader(context, *schema.arrow_schema.children[column], field);
    reader.start(bounds, array);
    reader.read(0, 2, both);

    if (result.GetStatsType() == StatisticsType::STRING_STATS) {
        const auto *strings = FlatVector::GetData<string_t>(both);
        const auto kind = has_exact_range(column) ? StringStatsType::EXACT_STATS
                                                  : StringStatsType::TRUNCATED_STATS;
        StringStats::SetMin(result, strings[0], kind);
        StringStats::SetMax(result, strings[1], kind);
        return;
    }
    const Value minimum = both.GetValue(0), maximum = both.GetValue(1);
    if (result.GetStatsType() == StatisticsType::NUMERIC_STATS && is_ordinary(minimum) &&
        is_ordinary(maximum)) {
        NumericStats::SetMin(result, minimum);
        NumericStats::SetMax(result, maximum);
    }
}

void add_statistics(TableFunction &function) {
    function.cardinality = cardinality;
    function.statistics = column_statistics;
    function.get_partition_stats = partition_statistics;
}

} // namespace lakescan
