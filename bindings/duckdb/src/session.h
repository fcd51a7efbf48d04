// What the extension keeps for one connection.
#pragma once

#include "duckdb/main/client_context_state.hpp"
#include "table.h"

namespace lakescan {

class Session final : public ClientContextState {
  public:
    static Session &of(ClientContext &context) {
        return *context.registered_state->GetOrCreate<Session>("lakescan");
    }

    // The table that this query has opened under `key`, or else a new one from `open`.
    Handle<Table> table(ClientContext &context, const SettingList &key,
                        const std::function<Source()> &open) {
        const auto found = tables.find(key);
        if (found != tables.end()) {
            return found->second;
        }
        return tables[key] = Table::make(context, open());
    }

    // A statement can also be bound outside a query, in a transaction of its own.
    void QueryBegin(ClientContext &) override {
        QueryEnd();
    }
    void QueryEnd() override {
        tables.clear();
        lists_only_names = false;
    }
    void TransactionCommit(MetaTransaction &, ClientContext &) override {
        tables.clear();
    }
    void TransactionRollback(MetaTransaction &, ClientContext &) override {
        tables.clear();
    }

    SettingList defaults;
    // The query lists tables but not their columns, so an attached catalog need not open them.
    bool lists_only_names = false;

  private:
    std::map<SettingList, Handle<Table>> tables;
};

} // namespace lakescan
