#include "event/number.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace actionlog {
namespace {

constexpr double exact_integer_max = 0x1p53;

Number read_long_integer(std::string_view text) {
  std::int64_t integer = 0;
  if (std::from_chars(text.begin(), text.end(), integer).ec != std::errc{}) return {Number::Holder::text};
  const auto real = static_cast<double>(integer);
  if (real >= 0x1p63 || static_cast<std::int64_t>(real) != integer) {
    return {Number::Holder::integer, std::nullopt, integer};
  }
  return {std::abs(real) <= exact_integer_max ? Number::Holder::real : Number::Holder::integer, real,
          integer};
}

[[gnu::noinline]] Number read_long(std::string_view text) {
  if (text.find_first_of(".eE") == std::string_view::npos) return read_long_integer(text);

  double real = 0;
  if (std::from_chars(text.begin(), text.end(), real).ec != std::errc{}) return {Number::Holder::text};
  std::string shortest;
  append_number(shortest, real);
  const bool small = std::abs(real) < exact_integer_max;
  if (shortest != text && Decimal(shortest) != Decimal(text)) {
    return {Number::Holder::text, small ? std::optional(real) : std::nullopt};
  }
  Number number{Number::Holder::real, real};
  if (small && std::trunc(real) == real) number.integer = static_cast<std::int64_t>(real);
  return number;
}

}  // namespace

Number read_number(std::string_view text) {
  const double real = read_short_number(text);
  if (std::isnan(real)) return read_long(text);
  const auto whole = static_cast<std::int64_t>(real);
  if (static_cast<double>(whole) == real) return {Number::Holder::real, real, whole};
  return {Number::Holder::real, real};
}

void append_number(std::string& out, double value) {
  std::array<char, 32> text{};
  // Past 2^53, fixed notation would spell out digits that were never sent.
  const double size = std::abs(value);
  const bool fixed = size == 0 || (size >= 1e-5 && size <= exact_integer_max);
  const auto format = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  out.append(text.data(), std::to_chars(text.begin(), text.end(), value, format).ptr);
}

Decimal::Decimal(std::string_view json_number) : negative(json_number.starts_with('-')) {
  const std::size_t mark = std::min(json_number.find_first_of("eE"), json_number.size());
  bool after_point = false;
  for (const char c : json_number.substr(0, mark)) {
    if (c == '.') after_point = true;
    if (!is_digit(c)) continue;
    if (!after_point) ++exponent;
    if (digits.empty() && c == '0') {
      --exponent;
    } else {
      digits += c;
    }
  }
  std::int64_t power = 0;
  for (const char c : json_number.substr(mark)) {
    if (is_digit(c)) power = std::min<std::int64_t>(power * 10 + (c - '0'), 1'000'000'000'000);
  }
  exponent += json_number.substr(mark).contains('-') ? -power : power;
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.empty()) exponent = 0;
}

}  // namespace actionlog
