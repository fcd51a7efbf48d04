// Opens tables and catalogs, with DuckDB's secrets and within its limits on access.
#pragma once

#include "table.h"

namespace lakescan {

// What the connections of one database share: above all the contexts, with their caches.
class Opener final : public TableFunctionInfo {
  public:
    Source open(ClientContext &client, const string &location, const SettingList &given);
    Handle<lakescan_catalog> open_catalog(ClientContext &client, const string &url,
                                          SettingList settings, const CancelFlag &cancelled);

  private:
    Handle<lakescan_context> context_for(const SettingList &settings);

    std::mutex lock;
    std::map<SettingList, Handle<lakescan_context>> contexts;
};

// A catalog's requests cannot go through DuckDB's file system, which would check them.
void require_catalog_access(ClientContext &client);

// Null after a failure, which `error` then describes.
Handle<lakescan_table> open_table(ClientContext &client, const lakescan_catalog &catalog,
                                  const string &identifier, const SettingList &settings,
                                  const CancelFlag &cancelled, lakescan_error &error);

// A scan under the settings that the table was opened with.
Source source_of(lakescan_table &table, const string &name, const CancelFlag &cancelled);

// `database` is a DatabaseInstance.
void log_warning(void *database, const char *message);

} // namespace lakescan
