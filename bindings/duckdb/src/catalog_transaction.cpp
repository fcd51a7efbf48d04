#include "catalog_transaction.h"

#include <future>

#include "attach.h"
#include "duckdb/main/database_manager.hpp"
#include "duckdb/parser/parsed_data/create_table_info.hpp"
#include "duckdb/planner/tableref/bound_at_clause.hpp"
#include "settings.h"

namespace lakescan {
namespace {

Levels parent_of(const Levels &name) {
    return Levels(name.begin(), name.end() - 1);
}

bool equal_but_for_case(const Levels &one, const Levels &other) {
    return std::equal(one.begin(), one.end(), other.begin(), other.end(),
                      [](const string &a, const string &b) { return StringUtil::CIEquals(a, b); });
}

// The very name, or else the only one that differs from it in case alone.
std::optional<Levels> match(const vector<Levels> &names, const Levels &wanted) {
    vector<Levels> alike;
    for (const auto &name : names) {
        if (name == wanted) {
            return name;
        }
        if (equal_but_for_case(name, wanted)) {
            alike.push_back(name);
        }
    }
    if (alike.size() > 1) {
        throw CatalogException("%s could be %s or %s: write it as the catalog does",
                               identifier_of(wanted), identifier_of(alike[0]),
                               identifier_of(alike[1]));
    }
    return alike.empty() ? std::nullopt : std::optional(alike[0]);
}

SettingList version_of(const optional_ptr<BoundAtClause> clause) {
    if (!clause) {
        return {};
    }
    return {{clause->Unit() == "timestamp" ? "as_of" : "at",
             argument_text("the value after AT", clause->GetValue())}};
}

// A listing shows what it may, and is not ended by the rest.
void unless_denied(ClientContext &context, const std::function<void()> &list) {
    try {
        list();
    } catch (const PermissionException &denial) {
        const string warning = "tables are left out: " + ErrorData(denial).RawMessage();
        log_warning(context.db.get(), warning.c_str());
    }
}

} // namespace

const vector<Levels> &ReadTransaction::namespaces_in(ClientContext &context, const Levels &parent) {
    if (!namespace_names.count(parent)) {
        namespace_names.emplace(parent, catalog.client.namespaces(context, parent));
    }
    return namespace_names[parent];
}

const vector<Levels> &ReadTransaction::tables_in(ClientContext &context, const Levels &parent) {
    if (!table_names.count(parent)) {
        table_names.emplace(parent, catalog.client.tables(context, parent));
    }
    return table_names[parent];
}

std::optional<Levels> ReadTransaction::listed_namespace(ClientContext &context,
                                                        const Levels &name) {
    Levels found;
    for (const auto &level : name) {
        Levels next = child_of(found, level);
        if (!catalog.has_listed(next)) {
            const auto listed = match(namespaces_in(context, found), next);
            if (!listed) {
                return std::nullopt;
            }
            next = *listed;
            catalog.namespace_entry(next).listed = true;
        }
        found = std::move(next);
    }
    return found;
}

std::optional<Levels> ReadTransaction::listed_table(ClientContext &context, const Levels &name) {
    const auto parent = listed_namespace(context, parent_of(name));
    return parent ? match(tables_in(context, *parent), child_of(*parent, name.back()))
                  : std::nullopt;
}

optional_ptr<CatalogEntry> ReadTransaction::find_namespace(ClientContext &context,
                                                           const Levels &levels) {
    const std::lock_guard<std::mutex> guard(lock);
    // DuckDB also asks when USE names another database, which must not depend on this one.
    const bool names_database = levels.size() == 1 && DatabaseManager::Get(context).GetDatabase(
                                                          context, Identifier(levels[0]));
    try {
        const auto listed = listed_namespace(context, levels);
        return listed ? &catalog.namespace_entry(*listed) : nullptr;
    } catch (const PermissionException &) {
        // One may be allowed to read a table, but not to list its namespace.
        return names_database ? nullptr : &catalog.namespace_entry(levels);
    } catch (const IOException &) {
        if (names_database) {
            return nullptr;
        }
        throw;
    }
}

unique_ptr<TableEntry> ReadTransaction::make_entry(const Levels &name) {
    auto &parent = catalog.namespace_entry(parent_of(name));
    CreateTableInfo info(parent, Identifier(name.back()));
    return make_uniq<TableEntry>(parent, info, name);
}

CatalogEntryLookup ReadTransaction::open(ClientContext &context, const Key &key) {
    const auto &[name, version] = key;
    // A catalog that ignores case would open the table again, perhaps at a later version.
    for (const auto &[other, entry] : opened) {
        if (other.second == version && equal_but_for_case(other.first, name) &&
            (other.first == name ||
             listed_table(context, name) == listed_table(context, other.first))) {
            return {entry->schema, entry.get(), {}};
        }
    }

    lakescan_error error;
    const auto cancelled = make_cancel_flag();
    const InterruptWatch watch(context, cancelled);
    if (auto table = catalog.client.open(context, name, version, cancelled, error)) {
        auto entry = make_entry(name);
        entry->take_columns(context, *table, cancelled);
        entry->table = std::move(table);
        auto &kept = *(opened[key] = std::move(entry));
        return {kept.schema, kept, {}};
    }

    // Some catalogs deny a table that they lack, or refuse a name for its number of levels.
    if (error.code != LAKESCAN_NOT_FOUND && error.code != LAKESCAN_DENIED &&
        error.code != LAKESCAN_INVALID_ARGUMENT) {
        raise(error);
    }
    std::optional<Levels> listed;
    try {
        listed = listed_table(context, name);
    } catch (const PermissionException &) {
        if (error.code == LAKESCAN_DENIED) {
            raise(error);
        }
    } catch (const IOException &) {
        raise(error);
    }
    if (listed == name) {
        raise(error);
    }
    if (listed) {
        return open(context, {*listed, version});
    }
    return {nullptr, nullptr, missing[key] = ErrorData(ExceptionType::CATALOG, error.message)};
}

CatalogEntryLookup ReadTransaction::find_table(ClientContext &context, const Levels &parent,
                                               const EntryLookupInfo &lookup) {
    if (lookup.GetCatalogType() != CatalogType::TABLE_ENTRY || parent.empty()) {
        return {};
    }
    require_catalog_access(context);
    // DuckDB looks for every unqualified name there.
    if (parent == Levels{DEFAULT_SCHEMA} && !find_namespace(context, parent)) {
        return {catalog.namespace_entry(parent), nullptr, {}};
    }
    const std::lock_guard<std::mutex> guard(lock);
    const Key key{child_of(parent, lookup.GetEntryName()), version_of(lookup.GetAtClause())};
    auto found = missing.count(key) ? CatalogEntryLookup{nullptr, nullptr, missing[key]}
                                    : open(context, key);
    if (!found.Found()) {
        found.schema = catalog.namespace_entry(parent);
        // As in FROM data.csv, which DuckDB reads only after a lookup that gave no error.
        if (FileSystem::GetFileSystem(context).FileExists(StringUtil::Join(key.first, "."))) {
            found.error = ErrorData();
        }
    }
    return found;
}

const std::set<Levels> &ReadTransaction::all_namespaces(ClientContext &context) {
    const std::lock_guard<std::mutex> guard(lock);
    if (every_namespace) {
        return *every_namespace;
    }
    std::map<Levels, vector<Levels>> tables;
    unless_denied(context, [&] {
        for (const auto &name : namespaces_in(context, {})) {
            tables[name];
        }
        for (const auto &name : catalog.client.tables(context, {})) {
            tables[parent_of(name)].push_back(name);
            for (Levels above = parent_of(name); !above.empty(); above.pop_back()) {
                tables[above];
            }
        }
    });
    every_namespace.emplace();
    for (const auto &[name, in_it] : tables) {
        every_namespace->insert(name);
    }
    table_names.merge(tables);
    return *every_namespace;
}

vector<reference<TableEntry>> ReadTransaction::listed_in(ClientContext &context,
                                                         const Levels &parent) {
    const std::lock_guard<std::mutex> guard(lock);
    vector<reference<TableEntry>> tables;
    unless_denied(context, [&] {
        for (const auto &name : tables_in(context, parent)) {
            const auto read = opened.find({name, {}});
            auto &entry = read == opened.end() ? only_listed[name] : read->second;
            if (!entry) {
                entry = make_entry(name);
            }
            tables.emplace_back(*entry);
        }
    });
    return tables;
}

void ReadTransaction::describe(ClientContext &context,
                               const vector<reference<TableEntry>> &tables) {
    const std::lock_guard<std::mutex> guard(lock);
    vector<reference<TableEntry>> pending;
    for (const auto &entry : tables) {
        if (!entry.get().table && !described.count(entry.get().oid)) {
            pending.push_back(entry);
        }
    }
    const auto cancelled = make_cancel_flag();
    const InterruptWatch watch(context, cancelled);
    std::mutex taking_columns;
    std::atomic<idx_t> next = 0;
    const auto describe_one = [&](TableEntry &entry) {
        lakescan_error error;
        const auto table = catalog.client.open(context, entry.levels, {}, cancelled, error);
        if (!table) {
            raise(error);
        }
        const std::lock_guard<std::mutex> alone(taking_columns);
        entry.take_columns(context, *table, cancelled);
    };
    const auto work = [&] {
        for (idx_t index = next++; index < pending.size() && !*cancelled; index = next++) {
            TableEntry &entry = pending[index];
            try {
                describe_one(entry);
            } catch (const Exception &exception) {
                const string warning =
                    identifier_of(entry.levels) +
                    " is listed without columns: " + ErrorData(exception).RawMessage();
                log_warning(context.db.get(), warning.c_str());
            }
            const std::lock_guard<std::mutex> alone(taking_columns);
            if (!*cancelled || !entry.GetColumns().empty()) {
                described.insert(entry.oid);
            }
        }
    };
    // Opening a table is mostly waiting for servers.
    vector<std::future<void>> workers(MinValue<idx_t>(pending.size(), 16));
    for (auto &worker : workers) {
        worker = std::async(std::launch::async, work);
    }
    for (auto &worker : workers) {
        worker.get();
    }
    if (*cancelled) {
        throw InterruptException();
    }
}

} // namespace lakescan
