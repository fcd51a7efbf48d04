// SQL's arguments and options as lakescan's settings.
#pragma once

#include "library.h"

namespace lakescan {

// `name` is for the error.
string argument_text(const string &name, const Value &value);

// NULL leaves a setting out, so that a prepared statement can have optional ones.
void add_setting(SettingList &settings, const string &given_name, const Value &value);

// A given version or start replaces the default, in whichever way each is given.
SettingList with_defaults(const SettingList &defaults, const SettingList &given);

// Removes a setting, and gives its last value.
string take_setting(SettingList &settings, const char *key);

} // namespace lakescan
