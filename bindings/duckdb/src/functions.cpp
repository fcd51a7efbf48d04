#include "functions.h"

#include "attach.h"
#include "duckdb/common/serializer/deserializer.hpp"
#include "duckdb/common/serializer/serializer.hpp"
#include "opening.h"
#include "pushdown.h"
#include "scan.h"
#include "session.h"
#include "settings.h"

namespace lakescan {
namespace {

template <bool changes>
unique_ptr<FunctionData> bind_location(ClientContext &context, TableFunctionBindInput &input,
                                       vector<LogicalType> &types, vector<Identifier> &names) {
    auto &session = Session::of(context);
    const string location = argument_text("the table's location", input.inputs[0]);
    SettingList given;
    for (const auto &[name, value] : input.named_parameters) {
        add_setting(given, name.GetIdentifierName(), value);
    }
    SettingList settings = with_defaults(session.defaults, given);
    if (changes) {
        settings.emplace_back("changes", "true");
    }
    SettingList key = settings;
    key.emplace_back("location", location);
    const auto open = [&] { return input.info->Cast<Opener>().open(context, location, settings); };
    return bind_table(session.table(context, key, open), types, names);
}

unique_ptr<FunctionData> bind_defaults(ClientContext &context, TableFunctionBindInput &input,
                                       vector<LogicalType> &types, vector<Identifier> &names) {
    SettingList defaults;
    if (!input.inputs[0].IsNull()) {
        for (const auto &entry : MapValue::GetChildren(input.inputs[0])) {
            const auto &pair = StructValue::GetChildren(entry);
            add_setting(defaults, StringValue::Get(pair[0]), pair[1]);
        }
    }
    Session::of(context).defaults = std::move(defaults);
    types.emplace_back(LogicalType::BOOLEAN);
    names.emplace_back("Success");
    return nullptr;
}

InsertionOrderPreservingMap<string> describe(TableFunctionToStringInput &input) {
    const auto &binding = Binding::of(input.bind_data);
    InsertionOrderPreservingMap<string> lines;
    lines["Table"] = binding.table->source.title;
    if (binding.filter) {
        lines["Row Filter"] = format_filter(binding.filter);
    }
    return lines;
}

// Without this one, count(*) would read the first column.
virtual_column_map_t virtual_columns(ClientContext &, optional_ptr<FunctionData>) {
    virtual_column_map_t columns;
    columns.emplace(COLUMN_IDENTIFIER_EMPTY, TableColumn("", LogicalType::BOOLEAN));
    return columns;
}

void serialize(Serializer &serializer, optional_ptr<FunctionData> data,
               const BoundTableFunction &) {
    const auto &binding = data->Cast<Binding>();
    serializer.WriteProperty(100, "table", binding.table->id);
    serializer.WriteProperty(101, "filter", binding.filter ? format_filter(binding.filter) : "");
}

unique_ptr<FunctionData> deserialize(Deserializer &deserializer, BoundTableFunction &) {
    auto binding = make_uniq<Binding>(Table::find(deserializer.ReadProperty<idx_t>(100, "table")));
    if (const auto text = deserializer.ReadProperty<string>(101, "filter"); !text.empty()) {
        binding->filter = create(lakescan_filter_release, lakescan_filter_parse, text.c_str());
    }
    return unique_ptr<FunctionData>(std::move(binding));
}

} // namespace

TableFunction table_function(const char *name, FunctionSignature signature,
                             table_function_bind_t bind) {
    TableFunction function(name, std::move(signature), nullptr, bind);
    add_scan(function);
    add_pushdown(function);
    add_statistics(function);
    function.to_string = describe;
    function.get_virtual_columns = virtual_columns;
    function.serialize = serialize;
    function.deserialize = deserialize;
    function.get_table_entry = [](optional_ptr<const FunctionData> data) {
        return Binding::of(data).table->source.entry;
    };
    function.is_repeatable = [](optional_ptr<const FunctionData>) { return true; };
    return function;
}

unique_ptr<FunctionData> bind_table(Handle<Table> table, vector<LogicalType> &types,
                                    vector<Identifier> &names) {
    for (const auto &field : table->fields) {
        types.push_back(field.type);
    }
    names = StringsToIdentifiers(table->names);
    return make_uniq<Binding>(std::move(table));
}

void register_functions(ExtensionLoader &loader) {
    loader.SetDescription("Reads Delta Lake, Iceberg and Hudi tables");
    register_optimizer(loader.GetDatabaseInstance());

    FunctionSignature signature;
    signature.AddPositionalOnly("location", LogicalType::VARCHAR);
    signature.AddKwargs("settings", LogicalType::ANY);
    const auto opener = make_shared_ptr<Opener>();
    for (auto function : {table_function("lakescan", signature, bind_location<false>),
                          table_function("lakescan_changes", signature, bind_location<true>)}) {
        function.function_info = opener;
        loader.RegisterFunction(std::move(function));
    }

    register_attach(loader, opener);

    const auto no_rows = [](ClientContext &, TableFunctionInput &, DataChunk &) {};
    const auto settings = LogicalType::MAP(LogicalType::VARCHAR, LogicalType::VARCHAR);
    loader.RegisterFunction(
        TableFunction("lakescan_set_defaults", {settings}, no_rows, bind_defaults));
}

} // namespace lakescan
