#include "store/url.h"

#include <ranges>

#include "base/address.h"
#include "base/error.h"

namespace actionlog {

std::string url_encoded(std::string_view text) {
  constexpr std::string_view plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~/";
  std::string encoded;
  for (const char byte : text) {
    if (plain.contains(byte)) {
      encoded += byte;
    } else {
      encoded += std::format("%{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return encoded;
}

Address parse_address(std::string_view text) {
  const std::size_t scheme_end = text.find("://");
  ensure(scheme_end != std::string_view::npos, "an address has a scheme");
  const std::string_view rest = text.substr(scheme_end + 3);
  Address address{std::string(text.substr(0, scheme_end)), std::string(rest.substr(0, rest.find('/')))};
  // A password may hold "/", as many of Amazon's do. What follows its colon is then no port.
  const HostAndPort server = split_host_and_port(address.authority);
  refuse_password(server.has_colon && !server.port ? rest : address.authority, "the address of a lake");
  if (address.authority.empty()) throw Error("the lake {} names no bucket or host", text);
  for (const auto piece : rest.substr(address.authority.size()) | std::views::split('/')) {
    const std::string_view name(piece);
    if (name == "." || name == "..") throw Error("the lake {} has \"{}\" in its path", text, name);
    address.path = join_path(address.path, name);
  }
  return address;
}

std::string join_path(std::string_view left, std::string_view right) {
  return std::format("{}{}{}", left, left.empty() || right.empty() ? "" : "/", right);
}

}  // namespace actionlog
