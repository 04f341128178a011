#include "base/address.h"

#include <charconv>

#include "base/error.h"

namespace actionlog {

HostAndPort split_host_and_port(std::string_view authority) {
  const auto has_brackets = [&] { return authority.starts_with('[') && authority.ends_with(']'); };
  HostAndPort split;
  if (const auto colon = authority.rfind(':'); colon != std::string_view::npos && !has_brackets()) {
    split.has_colon = true;
    std::uint16_t port = 0;
    const auto [end, error] = std::from_chars(authority.begin() + colon + 1, authority.end(), port);
    if (error == std::errc{} && end == authority.end()) split.port = port;
    authority = authority.substr(0, colon);
  }
  split.host = has_brackets() ? authority.substr(1, authority.size() - 2) : authority;
  return split;
}

void refuse_password(std::string_view text, std::string_view what, std::string_view advice) {
  if (text.contains('@'))
    throw Error("{} cannot hold a user or a password{}{}", what, advice.empty() ? "" : "; ", advice);
}

}  // namespace actionlog
