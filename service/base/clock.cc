#include "base/clock.h"

#include <format>

namespace actionlog {

const Clock& system_clock() {
  static const struct : Clock {
    Time now() const override { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }
  } clock;
  return clock;
}

// By hand, since std::format would take a sixth of an export's time.
std::string format_time(Time time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  if (date.year() < 0y || date.year() > 9999y) return std::format("{:%FT%T}Z", time);
  const std::chrono::hh_mm_ss clock(time - day);
  std::string text = "0000-00-00T00:00:00.000000Z";
  const auto put = [&](std::size_t end, std::uint32_t number) {
    for (; number != 0; number /= 10) text[--end] = static_cast<char>('0' + (number % 10));
  };
  put(4, static_cast<int>(date.year()));
  put(7, static_cast<unsigned>(date.month()));
  put(10, static_cast<unsigned>(date.day()));
  put(13, clock.hours().count());
  put(16, clock.minutes().count());
  put(19, clock.seconds().count());
  put(26, clock.subseconds().count());
  return text;
}

}  // namespace actionlog
