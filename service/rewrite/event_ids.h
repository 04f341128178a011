#pragma once

#include <functional>

#include "event/record.h"
#include "lake/parquet_file.h"

// What makes two events the same, in a form that records and rows both give.

namespace actionlog {

// A 128-bit hash.
struct EventId {
  std::uint64_t family;  // The same for all copies of an imported row that had no id.
  std::uint64_t member;

  bool operator==(const EventId&) const = default;
  friend std::size_t hash_value(EventId id) { return id.member; }
};

// The id to give an imported row that has none. It depends on the row's text alone, so that the row is
// known when it comes again. Its end is a blank, in which the importer numbers equal rows.
std::string content_id(std::string_view row);
bool has_blank(std::string_view id);
// `id_end` points past an id that has a blank.
void fill_blank(char* id_end, std::uint32_t number);
// What the EventId of an id that has a blank becomes by that.
EventId with_number(EventId id, std::uint32_t number);

EventId id_of(const EventIdentity& identity);
EventId id_of(const EventRecord& record);
void for_each_id(const ParquetFile& file, const std::string& action,
                 const std::function<void(EventId)>& visit);

}  // namespace actionlog
