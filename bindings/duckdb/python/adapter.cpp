// The extension as the Python package loads it, with the tables that `lakescan.register` lends.
//
// Python lends a scan under a random token, and makes a view of lakescan_registered(token). The
// view then takes the loan over, which so ends when the view is dropped or its connection closed.
#include "duckdb/catalog/catalog.hpp"
#include "duckdb/catalog/catalog_entry/view_catalog_entry.hpp"
#include "duckdb/parser/query_node/select_node.hpp"
#include "duckdb_static_extension.h"
#include "functions.h"
#include "registry.h"
#include "session.h"
#include "source.h"

namespace lakescan {
namespace {

struct Loan;
auto &loans = *new Registry<string, Loan>;

struct Loan {
    Loan(const lakescan_source &source, string token, string title)
        : source(source), token(std::move(token)), title(std::move(title)) {
        source.retain(source.state);
    }
    Loan(const Loan &) = delete;
    ~Loan() {
        loans.remove(token);
        source.release(source.state);
    }

    lakescan_source source;
    string token, title;
};

struct LoanHolder final : DependencyItem {
    explicit LoanHolder(Handle<Loan> loan) : loan(std::move(loan)) {}
    Handle<Loan> loan;
};

Handle<Loan> find_loan(const Value &token) {
    auto loan = loans.find(token.ToString());
    if (!loan) {
        throw BinderException("this table is no longer registered: call lakescan.register again");
    }
    return loan;
}

unique_ptr<FunctionData> bind_registered(ClientContext &context, TableFunctionBindInput &input,
                                         vector<LogicalType> &types, vector<Identifier> &names) {
    const auto loan = find_loan(input.inputs[0]);
    const auto open = [&] {
        const auto &lent = loan->source;
        return Source{make_cancel_flag(),
                      loan,
                      Scan(lakescan_scan_retain(lent.scan), lakescan_scan_release),
                      loan->title,
                      [lent](lakescan_scan *scan) { lent.started(lent.state, scan); },
                      nullptr};
    };
    auto table = Session::of(context).table(context, {{"token", loan->token}}, open);
    return bind_table(std::move(table), types, names);
}

unique_ptr<FunctionData> bind_hand_over(ClientContext &context, TableFunctionBindInput &input,
                                        vector<LogicalType> &types, vector<Identifier> &names) {
    const QualifiedName name(Identifier::TempCatalog(), Identifier::DefaultSchema(),
                             Identifier(input.inputs[1].ToString()));
    auto &entry = Catalog::GetEntry(context, CatalogType::VIEW_ENTRY, name);
    auto *select =
        entry.type == CatalogType::VIEW_ENTRY
            ? dynamic_cast<SelectNode *>(entry.Cast<ViewCatalogEntry>().query->node.get())
            : nullptr;
    if (!select || !select->from_table) {
        throw BinderException("only lakescan.register calls lakescan_hand_over");
    }
    auto &dependency = select->from_table->external_dependency;
    if (!dependency) {
        dependency = make_shared_ptr<ExternalDependency>();
    }
    dependency->AddDependency("lakescan", make_shared_ptr<LoanHolder>(find_loan(input.inputs[0])));
    types.emplace_back(LogicalType::BOOLEAN);
    names.emplace_back("Success");
    return nullptr;
}

void load(ExtensionLoader &loader) {
    register_functions(loader);
    // Python looks for it, since DuckDB lists its settings much sooner than its functions.
    DBConfig::GetConfig(loader.GetDatabaseInstance())
        .AddExtensionOption("lakescan_version", "The release of the lakescan extension",
                            LogicalType::VARCHAR, Value(LAKESCAN_VERSION));
    FunctionSignature token;
    token.AddPositionalOnly("token", LogicalType::VARCHAR);
    loader.RegisterFunction(table_function("lakescan_registered", token, bind_registered));
    const auto no_rows = [](ClientContext &, TableFunctionInput &, DataChunk &) {};
    loader.RegisterFunction(TableFunction("lakescan_hand_over",
                                          {LogicalType::VARCHAR, LogicalType::VARCHAR}, no_rows,
                                          bind_hand_over));
}

int32_t describe_extension(duckdb_extension_descriptor *descriptor) {
    descriptor->version = 1;
    descriptor->name = "lakescan";
    descriptor->extension_version = LAKESCAN_VERSION;
    descriptor->api_version = DuckDB::LibraryVersion();
    descriptor->entry_cpp = reinterpret_cast<void (*)()>(load);
    return 0;
}

} // namespace
} // namespace lakescan

extern "C" {

DUCKDB_CPP_EXTENSION_ENTRY(lakescan, loader) {
    lakescan::load(loader);
}

// Gives the extension to every database that is opened from now on.
DUCKDB_EXTENSION_API int32_t lakescan_duckdb_link() {
    return duckdb_register_static_extension(lakescan::describe_extension);
}

DUCKDB_EXTENSION_API void lakescan_duckdb_hear_ctrl_c(const lakescan_ctrl_c *ctrl_c) {
    static const lakescan::SignalHook hook{ctrl_c->watch, ctrl_c->unwatch};
    lakescan::signal_hook = &hook;
}

// Python's own hold on a loan, or null if memory is out.
DUCKDB_EXTENSION_API void *lakescan_duckdb_lend(const lakescan_source *source, const char *token,
                                                const char *title) try {
    const auto loan = std::make_shared<lakescan::Loan>(*source, token, title);
    lakescan::loans.add(token, loan);
    return new lakescan::LoanHolder(loan);
} catch (const std::bad_alloc &) {
    return nullptr;
}

DUCKDB_EXTENSION_API void lakescan_duckdb_release(void *holder) {
    delete static_cast<lakescan::LoanHolder *>(holder);
}
}
