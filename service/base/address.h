#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace actionlog {

struct HostAndPort {
  std::string host;  // Without the brackets of IPv6.
  bool has_colon = false;
  std::optional<std::uint16_t> port;  // If one follows the colon.
};

HostAndPort split_host_and_port(std::string_view authority);

// Throws if `text`, all or part of an address, has a user or a password. Call it before a message can quote
// the address. `advice` may say how to give them instead.
void refuse_password(std::string_view text, std::string_view what, std::string_view advice = "");

}  // namespace actionlog
