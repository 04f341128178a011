#pragma once

#include <string>
#include <string_view>

namespace actionlog {

// Escapes all but "/" and the unreserved characters, so the result fits a URL's path or its query.
std::string url_encoded(std::string_view text);

// SCHEME://AUTHORITY/PATH as an operator types it. The path is raw, without outer or doubled slashes.
struct Address {
  std::string scheme;
  std::string authority;
  std::string path;
};

// Throws Error.
Address parse_address(std::string_view text);

// Joins with "/", unless a side is empty.
std::string join_path(std::string_view left, std::string_view right);

}  // namespace actionlog
