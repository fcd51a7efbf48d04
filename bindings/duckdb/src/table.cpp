#include "table.h"

#include "registry.h"

namespace lakescan {
namespace {

std::atomic<idx_t> next_table_id;
auto &tables_by_id = *new Registry<idx_t, Table>;

} // namespace

Handle<Table> Table::make(ClientContext &context, Source source) {
    auto table = std::make_shared<Table>(context, std::move(source));
    tables_by_id.add(table->id, table);
    return table;
}

Handle<Table> Table::find(idx_t id) {
    auto table = tables_by_id.find(id);
    if (!table) {
        throw SerializationException("a plan with a lakescan table cannot outlive its query");
    }
    return table;
}

Table::Table(ClientContext &context, Source given) : id(next_table_id++), source(std::move(given)) {
    ArrowSchemaWrapper schema;
    call(lakescan_scan_schema, source.scan.get(), &schema.arrow_schema);
    fields = fields_of(context, schema.arrow_schema);
    names = distinct_names(schema.arrow_schema);
    if (fields.empty()) {
        throw InvalidInputException("DuckDB cannot read a scan that has no columns");
    }
}

Table::~Table() {
    tables_by_id.remove(id);
}

Scan Table::derive(const Handle<lakescan_options> &options) const {
    lakescan_options_set_cancel_flag(options.get(), source.cancelled.get());
    return create(lakescan_scan_release, lakescan_scan_derive, source.scan.get(), options.get());
}

const Statistics &Table::statistics(ClientContext &context) {
    const std::lock_guard<std::mutex> guard(lock);
    if (!known_statistics) {
        const InterruptWatch watch(context, source.cancelled);
        known_statistics = make_uniq<Statistics>(derive(options_of({})), fields);
    }
    return *known_statistics;
}

} // namespace lakescan
