#include "settings.h"

namespace lakescan {

string argument_text(const string &name, const Value &value) {
    if (value.IsNull() || value.type().IsNested()) {
        throw BinderException("%s must be one value that is not NULL", name);
    }
    string text = value.ToString();
    if (text.find('\0') != string::npos) {
        throw BinderException("%s cannot hold a zero byte", name);
    }
    return text;
}

void add_setting(SettingList &settings, const string &given_name, const Value &value) {
    const string name = StringUtil::Lower(argument_text("a setting's name", Value(given_name)));
    const string key = name == "version" ? "at"
                       : name == "start" ? "from"
                       : name == "end"   ? "to"
                                         : name;
    if (!value.IsNull()) {
        settings.emplace_back(key, argument_text(name, value));
    }
}

SettingList with_defaults(const SettingList &defaults, const SettingList &given) {
    const auto role = [](const string &key) {
        return key == "as_of" ? "at" : key == "after" ? "from" : key;
    };
    SettingList settings;
    for (const auto &setting : defaults) {
        if (std::none_of(given.begin(), given.end(),
                         [&](const auto &own) { return role(own.first) == role(setting.first); })) {
            settings.push_back(setting);
        }
    }
    settings.insert(settings.end(), given.begin(), given.end());
    return settings;
}

string take_setting(SettingList &settings, const char *key) {
    string value;
    for (auto setting = settings.begin(); setting != settings.end();) {
        if (setting->first == key) {
            value = setting->second;
            setting = settings.erase(setting);
        } else {
            ++setting;
        }
    }
    return value;
}

} // namespace lakescan
