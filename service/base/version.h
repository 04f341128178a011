#pragma once

#include <string>

namespace actionlog {

std::string product_version();

}  // namespace actionlog
