#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "event/mapping.h"

namespace actionlog {

// How to read the times that can be read in more than one way.
enum class TimeFormat : std::uint8_t { unstated, dmy, mdy, ymd, spreadsheet, epoch };

enum class DecimalMark : std::uint8_t { point, comma };

// The flags that say where a row keeps the first of an event's Fields. None maps `sent_at`.
constexpr std::array<std::string_view, Fields::session_id + 1> field_flags{
    "action-field", "id-field", "time-field", "", "device-field", "user-field", "session-field"};

constexpr std::array mapped_fields{Fields::action,    Fields::id,      Fields::timestamp,
                                   Fields::device_id, Fields::user_id, Fields::session_id};

struct ImportOptions {
  std::vector<std::string> files;
  std::array<std::string, field_flags.size()> fields;  // As they were typed; "" for our own name.
  std::string action;
  TimeFormat time_format = TimeFormat::unstated;
  std::string time_zone;
  std::optional<char> separator;
  std::optional<DecimalMark> decimal_mark;

  // What rows call the field.
  std::string_view name_of(std::size_t field) const {
    return fields[field].empty() ? Fields::keys[field] : fields[field];
  }
};

}  // namespace actionlog
