#include "library.h"

namespace lakescan {

void raise(const lakescan_error &error) {
    const string message = error.message;
    switch (error.code) {
    case LAKESCAN_INVALID_ARGUMENT: throw BinderException(message);
    case LAKESCAN_NOT_A_TABLE:
    case LAKESCAN_NO_SUCH_VERSION: throw InvalidInputException(message);
    case LAKESCAN_UNSUPPORTED: throw NotImplementedException(message);
    case LAKESCAN_DENIED: throw PermissionException(message);
    case LAKESCAN_OUT_OF_MEMORY: throw Exception(ExceptionType::OUT_OF_MEMORY, message);
    case LAKESCAN_CANCELLED: throw InterruptException();
    default: throw IOException(message);
    }
}

Handle<lakescan_options> options_of(const SettingList &settings) {
    auto options = create(lakescan_options_release, lakescan_options_create);
    for (const auto &[key, value] : settings) {
        call(lakescan_options_set, options.get(), key.c_str(), value.c_str());
    }
    return options;
}

string format_filter(const Filter &filter) {
    char *text = nullptr;
    call(lakescan_filter_format, filter.get(), &text);
    const Handle<char> owner(text, lakescan_free);
    return text;
}

} // namespace lakescan
