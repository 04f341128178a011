#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace actionlog {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

// JSON's grammar for numbers, of any size.
inline bool is_json_number(std::string_view text) {
  const char* at = text.data();
  const char* const end = at + text.size();
  const auto take = [&](char wanted) { return at != end && *at == wanted && (++at, true); };
  const auto digits = [&] {
    const char* first = at;
    while (at != end && is_digit(*at)) ++at;
    return at != first;
  };
  take('-');
  if (!take('0') && !digits()) return false;
  if (take('.') && !digits()) return false;
  if (take('e') || take('E')) {
    if (!take('+')) take('-');
    if (!digits()) return false;
  }
  return at == end;
}

// The commonest numbers, read without a loop: up to eight digits and nothing else. Any other text gives -1,
// since an optional would go through memory. `text` is padded.
inline std::int32_t read_small_integer(std::string_view text) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  if (text.size() - 1 >= 8) return -1;
  std::uint64_t digits = (load<std::uint64_t>(text.data()) ^ ('0' * each_byte)) << (64 - 8 * text.size());
  const bool has_leading_zero = (text[0] == '0') & (text.size() > 1);
  if (((((digits + 0x76 * each_byte) | digits) & (0x80 * each_byte)) != 0) | has_leading_zero) return -1;
  digits = (digits * 10 + (digits >> 8U)) & 0x00FF00FF00FF00FF;
  digits = (digits * 100 + (digits >> 16U)) & 0x0000FFFF0000FFFF;
  return static_cast<std::int32_t>(digits * 10000 + (digits >> 32U));
}

// A JSON number of up to 15 digits, which always survive a double; dividing two exact doubles rounds
// correctly. NaN for a longer number, or one with an exponent.
inline double read_short_number(std::string_view text) {
  static constexpr std::array powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  if (text.size() > powers.size()) return NAN;
  const bool negative = text.front() == '-';
  std::int64_t digits = 0;
  std::size_t decimals = 0;
  for (std::size_t i = negative ? 1 : 0; i < text.size(); ++i) {
    if (is_digit(text[i])) {
      digits = digits * 10 + (text[i] - '0');
    } else if (text[i] == '.') {
      decimals = text.size() - i - 1;
    } else {
      return NAN;
    }
  }
  const double size = static_cast<double>(digits) / powers[decimals];
  return negative ? -size : size;
}

// What a JSON number can be stored as.
struct Number {
  // The type that gives its value back: double where it can, then int64, else only its text.
  enum class Holder : std::uint8_t { real, integer, text } holder;
  // Its value as a double. For a fraction with too many digits, the nearest one; never a rounded integer.
  std::optional<double> real;
  std::optional<std::int64_t> integer;
};

// `text` is a JSON number.
Number read_number(std::string_view text);

// Appends the shortest text that reads back as `value`.
void append_number(std::string& out, double value);

// A number as 0.DIGITS times ten to the `exponent`, with no zero at either end of DIGITS.
struct Decimal {
  bool negative = false;
  std::string digits;
  std::int64_t exponent = 0;

  explicit Decimal(std::string_view json_number);
  bool operator==(const Decimal&) const = default;
};

}  // namespace actionlog
