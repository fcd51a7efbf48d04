#include "scan.h"

#include "duckdb/common/vector/constant_vector.hpp"
#include "duckdb/execution/expression_executor.hpp"
#include "duckdb/execution/partition_info.hpp"
#include "duckdb/main/profiler/profiling_node.hpp"
#include "duckdb/parallel/task_scheduler.hpp"
#include "projection.h"

namespace lakescan {
namespace {

Scan derive_scan(const Binding &binding, const Projection &projection, const Filter &filter) {
    // The types that are DuckDB's own, or nearly so.
    const auto options =
        options_of({{"decimal_bits", "32"}, {"strings", "view"}, {"dictionaries", "stored"}});
    projection.select_columns(options.get());
    if (filter) {
        lakescan_options_set_filter(options.get(), filter.get());
    } else if (binding.limit && !projection.condition) {
        // A limit makes the scan one task, which would slow a search for rare rows.
        call(lakescan_options_set, options.get(), "limit", std::to_string(*binding.limit).c_str());
    }
    if (const auto &top = binding.top_n) {
        call(lakescan_options_set, options.get(),
             top->descending ? "highest_first" : "lowest_first",
             binding.table->fields[top->column].name.c_str());
    }
    return binding.table->derive(options);
}

// What the threads of one read share.
struct Read final : GlobalTableFunctionState {
    Read(ClientContext &context, const Binding &binding, const TableFunctionInitInput &input)
        : table(binding.table), filters(binding, input),
          projection(*table, input, filters.remainder),
          threads(TaskScheduler::GetScheduler(context).NumberOfThreads()),
          watch(context, table->source.cancelled),
          scan(derive_scan(binding, projection, filters.exact)) {
        if (table->source.started) {
            table->source.started(scan.get());
        }
        if (binding.top_n && filters.remainder.empty()) {
            call(lakescan_scan_tighten_to_top, scan.get(), binding.top_n->rows);
        }
        filters.tighten(context, scan);
        call(lakescan_scan_schema, scan.get(), &schema.arrow_schema);
        tasks = create(lakescan_tasks_release, lakescan_scan_tasks, scan.get(), threads);
    }

    idx_t MaxThreads() const override {
        return threads;
    }
    int64_t metric(const char *name) const {
        return lakescan_scan_metric(scan.get(), name);
    }

    Handle<Table> table;
    TableFilters filters;
    Projection projection;
    idx_t threads;
    InterruptWatch watch;
    Scan scan;
    ArrowSchemaWrapper schema;
    Handle<lakescan_tasks> tasks;
};

// One thread's part in a read.
class Reader final : public LocalTableFunctionState {
  public:
    Reader(ClientContext &context, Read &read) : context(context), read(read) {
        vector<LogicalType> types;
        for (const auto &[type, field, in_batch] : read.projection.columns) {
            types.push_back(type);
            auto *const *schemas = read.schema.arrow_schema.children;
            columns.push_back(field ? make_uniq<VectorReader>(context, *schemas[in_batch], *field)
                                    : nullptr);
        }
        if (read.projection.condition) {
            remainder = make_uniq<ExpressionExecutor>(context, *read.projection.condition);
            unfiltered.Initialize(context, types);
        }
    }

    // Leaves `output` empty at the end.
    void next(DataChunk &output) {
        if (!remainder) {
            fill(output);
            return;
        }
        for (unfiltered.Reset(); fill(unfiltered); unfiltered.Reset()) {
            SelectionVector kept(unfiltered.size());
            if (const idx_t count = remainder->SelectExpression(unfiltered, kept)) {
                for (idx_t index = 0; index < output.ColumnCount(); index++) {
                    output.data[index].Slice(unfiltered.data[index], kept, count);
                }
                output.SetCardinalityUnsafe(count);
                return;
            }
        }
    }

    int64_t task_index = 0;
    idx_t rows_read = 0;

  private:
    bool fill(DataChunk &chunk) {
        if (offset == batch_rows && !next_batch()) {
            return false;
        }
        const idx_t count = MinValue<idx_t>(batch_rows - offset, STANDARD_VECTOR_SIZE);
        chunk.SetChildCardinality(count);
        for (idx_t index = 0; index < columns.size(); index++) {
            if (columns[index]) {
                columns[index]->read(offset, count, chunk.data[index]);
            } else {
                ConstantVector::SetNull(chunk.data[index], count_t(count));
            }
        }
        offset += count;
        rows_read += count;
        return true;
    }

    bool next_batch() {
        const auto batch = make_shared_ptr<Batch>();
        auto &array = batch->arrow_array;
        auto &stream = task.arrow_array_stream;
        while (!array.release) {
            context.InterruptCheck();
            read.filters.tighten_again(read.scan);
            if (!stream.release && !next_task()) {
                return false;
            }
            if (stream.get_next(&stream, &array) != 0) {
                lakescan_error error;
                lakescan_stream_error(&stream, &error);
                raise(error);
            }
            if (!array.release) {
                stream.release(&stream);
            }
        }
        for (idx_t index = 0; index < columns.size(); index++) {
            if (columns[index]) {
                const idx_t in_batch = read.projection.columns[index].in_batch;
                columns[index]->start(batch, *array.children[in_batch]);
            }
        }
        offset = 0;
        batch_rows = array.length;
        return true;
    }

    bool next_task() {
        call(lakescan_tasks_next, read.tasks.get(), &task.arrow_array_stream, &task_index);
        return task.arrow_array_stream.release != nullptr;
    }

    ClientContext &context;
    Read &read;
    // DuckDB may destroy `read` first, and the task needs the source's callbacks to the end.
    Handle<Table> table = read.table;
    ArrowArrayStreamWrapper task;
    idx_t offset = 0, batch_rows = 0;
    vector<unique_ptr<VectorReader>> columns;
    unique_ptr<ExpressionExecutor> remainder;
    DataChunk unfiltered;
};

unique_ptr<GlobalTableFunctionState> start_read(ClientContext &context,
                                                TableFunctionInitInput &input) {
    return make_uniq<Read>(context, Binding::of(input.bind_data), input);
}

unique_ptr<LocalTableFunctionState>
start_reader(ExecutionContext &context, TableFunctionInitInput &, GlobalTableFunctionState *read) {
    return make_uniq<Reader>(context.client, read->Cast<Read>());
}

void read_chunk(ClientContext &, TableFunctionInput &input, DataChunk &output) {
    input.local_state->Cast<Reader>().next(output);
}

OperatorPartitionData batch_index(ClientContext &, TableFunctionGetPartitionInput &input) {
    return OperatorPartitionData(input.local_state->Cast<Reader>().task_index);
}

double percent_read(ClientContext &context, const FunctionData *,
                    const GlobalTableFunctionState *state) {
    const auto &read = state->Cast<Read>();
    const bool planned = read.metric("plans_finished") > 0;
    const int64_t done = read.metric(planned ? "bytes_finished" : "rows");
    const int64_t all =
        planned ? read.metric("bytes_planned") : read.table->statistics(context).rows;
    return all > 0 ? 100.0 * double(MinValue(done, all)) / double(all) : -1;
}

// Each thread calls it as it ends. DuckDB adds up the rows, and shows the last thread's text.
void report_metrics(TableFunctionGetMetricsInput &input) {
    const auto &read = input.global_state->Cast<Read>();
    auto &metrics = input.operator_metrics;
    metrics.rows_scanned = input.local_state->Cast<Reader>().rows_read;
    const std::pair<const char *, const char *> shown[] = {
        {"Files Read", "files_opened"},         {"Files Pruned", "files_pruned"},
        {"Row Groups Read", "row_groups_kept"}, {"Row Groups Pruned", "row_groups_pruned"},
        {"Bytes Read", "bytes_read"},
    };
    for (const auto &[label, name] : shown) {
        metrics.AddExtraInfo(label, std::to_string(read.metric(name)));
    }
}

} // namespace

void add_scan(TableFunction &function) {
    function.init_global = start_read;
    function.init_local = start_reader;
    function.function = read_chunk;
    function.get_partition_data = batch_index;
    function.table_scan_progress = percent_read;
    function.get_metrics = report_metrics;
}

} // namespace lakescan
