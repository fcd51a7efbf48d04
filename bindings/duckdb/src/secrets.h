// DuckDB's S3 secrets as lakescan's settings.
#pragma once

#include "library.h"

namespace lakescan {

// Those of the secret that matches `location`. None if `given` already says who reads.
SettingList settings_of_secret(ClientContext &context, const string &location,
                               const SettingList &given);

} // namespace lakescan
