#include "rewrite/new_events.h"

#include <boost/unordered/unordered_flat_map.hpp>

namespace actionlog {
namespace {

struct Seen {
  std::uint32_t arrivals = 0;
  bool is_kept = false;
};

template <typename T>
struct OfRow {
  std::uint64_t row;
  T value;
};

}  // namespace

NewEvents::NewEvents(const CompactorContext& context, std::size_t ids)
    : parts_(1 + (ids / std::min(context.options.memory_bytes / 512, 32 * KiB))),
      page_rows_(context.options.memory_bytes / 512),
      stored_(context.scratch, context.options.memory_bytes / 32),
      arriving_(context.scratch, context.options.memory_bytes / 32),
      verdicts_(context.scratch, context.options.memory_bytes / 64) {}

void NewEvents::note_arriving(const ArrivingId& arriving) {
  arriving_.add(part_of(arriving.id), {bytes_of(OfRow{rows_noted_++, arriving})});
}

void NewEvents::compare(RewriteTally& tally) {
  using enum Verdict::Kind;
  boost::unordered_flat_map<EventId, Seen> seen;
  for (const std::int64_t part : arriving_.numbers()) {
    seen.clear();
    stored_.for_each(part, [&](std::string_view id) { seen[load<EventId>(id.data())].is_kept = true; });
    arriving_.for_each(part, [&](std::string_view entry) {
      const auto [row, arriving] = load<OfRow<ArrivingId>>(entry.data());
      const bool has_blank = arriving.has_blank != 0;
      Seen& same = seen[arriving.id];
      Verdict verdict{has_blank ? needs_number : is_new, same.arrivals++};
      if (!has_blank && verdict.number != 0) ++tally.repeats;
      if (std::exchange((has_blank ? seen[with_number(arriving.id, verdict.number)] : same).is_kept, true)) {
        verdict.kind = duplicate;
        ++tally.duplicates;
      }
      if (verdict.kind != is_new)
        verdicts_.add(static_cast<std::int64_t>(row / page_rows_), {bytes_of(OfRow{row, verdict})});
    });
  }
}

NewEvents::Verdict NewEvents::next() {
  if (rows_given_ % page_rows_ == 0) {
    page_.assign(std::min(page_rows_, rows_noted_ - rows_given_), {});
    verdicts_.for_each(static_cast<std::int64_t>(rows_given_ / page_rows_), [&](std::string_view entry) {
      const auto [row, verdict] = load<OfRow<Verdict>>(entry.data());
      page_[row % page_rows_] = verdict;
    });
  }
  return page_[rows_given_++ % page_rows_];
}

}  // namespace actionlog
