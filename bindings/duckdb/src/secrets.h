// DuckDB's S3 secrets as lakescan's settings.
#pragma once

#include "library.h"

namespace lakescan {

// `given`, after the settings of the secret that matches `location`, unless it says who reads.
SettingList with_secret(ClientContext &context, const string &location, const SettingList &given);

// Whether that could add any, at some location.
bool may_use_secret(ClientContext &context, const SettingList &given);

} // namespace lakescan
