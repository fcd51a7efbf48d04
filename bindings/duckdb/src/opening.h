// Opens the table that a call of lakescan(...) names.
#pragma once

#include "table.h"

namespace lakescan {

// What the connections of one database share: above all the contexts, with their caches.
class Opener final : public TableFunctionInfo {
  public:
    Source open(ClientContext &client, const string &location, const SettingList &given);

  private:
    Handle<lakescan_context> context_for(const SettingList &settings);

    std::mutex lock;
    std::map<SettingList, Handle<lakescan_context>> contexts;
};

} // namespace lakescan
