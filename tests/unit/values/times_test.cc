#include "event/times.h"

#include <catch2/catch_test_macros.hpp>
#include <format>

#include "support/seeds.h"

namespace actionlog {
namespace {

constexpr Time moment = std::chrono::sys_days(2027y / 1 / 2) + 10h + 15min + 4s;

}  // namespace

TEST_CASE("each spelling of a time gives the same moment") {
  for (const char* text :
       {"2027-01-02T10:15:04Z", "2027-01-02t10:15:04z", "2027-01-02 10:15:04", "2027-01-02 10:15:04 UTC",
        "2027-01-02T13:45:04+03:30", "2027-01-02T13:45:04+0330", "2027-01-01T23:15:04-11", "1798884904",
        "1798884904000", "1798884904000000", "1798884904000000999", "1.798884904e9"}) {
    CAPTURE(text);
    CHECK(read_time(text) == moment);
  }
  CHECK(read_time("2027-01-02T10:15:04.123456789Z") == moment + 123456us);
  CHECK(read_time("1798884904.12") == moment + 120ms);
  CHECK(read_time("2027-01-02T10:15") == moment - 4s);
  CHECK(read_time("-1") == Time(-1s));
  CHECK(read_time("99999999999") == Time(99'999'999'999s));
  CHECK(read_time("100000000000") == Time(100'000'000s));
}

TEST_CASE("what is no time is not read as one") {
  for (const char* text :
       {"", "yesterday", "2027-01-02", "2027-02-29T00:00:00Z", "2027-13-01T00:00:00Z", "2027-01-02T24:00:00Z",
        "2027-01-02T10:15:4Z", "2027-01-02T10:15:04.Z", "2027-01-02T10:15:04+24:00", "2027-01-02T10:15:04Zx",
        "0000-01-01T00:00:00Z", "9999-12-31T23:59:59-01:00", "1e30", "-99999999999"}) {
    CAPTURE(text);
    CHECK_FALSE(read_time(text));
  }
}

TEST_CASE("our own spelling of any time reads back") {
  for (const std::uint64_t seed : seeds(2000)) {
    const Time time = std::chrono::sys_days(1y / 1 / 1) +
                      Duration(Dice(seed).below(Duration(std::chrono::years(9998)).count()));
    CAPTURE(seed, format_time(time));
    REQUIRE(format_time(time) == std::format("{:%FT%T}Z", time));
    REQUIRE(read_time(format_time(time)) == time);
  }
}

TEST_CASE("an event's time is corrected by its client's error, and is never after its arrival") {
  CHECK(event_time(moment, std::nullopt, moment - 1h) == moment);
  CHECK(event_time(moment, moment - 5s, std::nullopt) == moment - 5s);
  CHECK(event_time(moment, moment + 1h - 5s, moment + 1h) == moment - 5s);
  CHECK(event_time(moment, moment + 1h, std::nullopt) == moment);
  CHECK(event_time(moment, moment - 5s, std::chrono::sys_days(9999y / 1 / 1)) == moment - 5s);
}

}  // namespace actionlog
