#include "base/version.h"

namespace actionlog {

std::string product_version() { return ACTIONLOG_VERSION; }

}  // namespace actionlog
