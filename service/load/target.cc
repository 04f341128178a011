#include "load/target.h"

#include <algorithm>

#include "base/address.h"
#include "base/error.h"

namespace actionlog {

Target parse_target(std::string_view url) {
  refuse_password(url.substr(0, url.find('?')), "--url", "use --key");
  if (std::ranges::any_of(url, [](unsigned char c) { return c <= ' '; })) {
    throw Error("--url '{}' holds white space", url);
  }
  constexpr std::string_view scheme = "http://";
  std::string_view rest = url.substr(0, url.find('#'));
  if (rest.starts_with(scheme)) {
    rest.remove_prefix(scheme.size());
  } else if (rest.contains("://")) {
    throw Error("--url '{}' must start with http://; load speaks plain HTTP only", url);
  }

  const std::string_view authority = rest.substr(0, rest.find_first_of("/?"));
  rest.remove_prefix(authority.size());
  std::string_view path = rest.substr(0, rest.find('?'));
  const std::string_view query = rest.substr(path.size());
  if (path.empty() || path == "/") path = "/v1/actions";

  const HostAndPort server = split_host_and_port(authority);
  const int port = server.has_colon ? server.port.value_or(0) : 80;
  if (server.host.empty()) throw Error("--url '{}' names no host", url);
  if (port == 0) throw Error("--url '{}' needs a port from 1 to 65535", url);
  return {std::string(authority), server.host, std::to_string(port), std::format("{}{}", path, query)};
}

}  // namespace actionlog
