#include "source/integer.hpp"

#include <algorithm>
#include <charconv>

namespace clsoa::detail::source {
namespace {

/// Nothing unless all of `digits` is a number that fits.
std::optional<std::uint64_t> parse_digits(std::string_view digits, int base) {
  std::uint64_t value = 0;
  const char* const first = digits.data();
  const char* const end = first + digits.size();
  const auto [stop, failure] = std::from_chars(first, end, value, base);
  if (failure != std::errc{} || stop != end) return std::nullopt;
  return value;
}

std::optional<std::uint64_t> character_code(std::string_view inside) {
  constexpr std::string_view escapes = "abfnrtv\\'\"?";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\'\"?";
  if (inside.size() == 1) return static_cast<unsigned char>(inside[0]);
  if (!inside.starts_with('\\')) return std::nullopt;
  if (inside.size() == 2 && escapes.find(inside[1]) != escapes.npos) {
    return meanings[escapes.find(inside[1])];
  }
  if (inside[1] == 'x') return parse_digits(inside.substr(2), 16);
  return inside.size() <= 4 ? parse_digits(inside.substr(1), 8) : std::nullopt;
}

std::optional<integer> number_value(std::string_view text, scalar narrowest) {
  const std::string_view suffix = text.substr(text.find_last_not_of("uUlL") + 1);
  text.remove_suffix(suffix.size());
  int base = text.starts_with('0') ? 8 : 10;
  if (text.starts_with("0x") || text.starts_with("0X")) base = 16;
  if (text.starts_with("0b") || text.starts_with("0B")) base = 2;
  const auto bits = parse_digits(text.substr(base == 16 || base == 2 ? 2 : 0), base);
  if (!bits) return std::nullopt;

  const bool says_unsigned = suffix.find_first_of("uU") != suffix.npos;
  const bool says_long = suffix.find_first_of("lL") != suffix.npos;
  const integer value{*bits, scalar::u64};
  for (const scalar kind : {scalar::i32, scalar::u32, scalar::i64}) {
    const bool has_width = size_of(kind) >= (says_long ? 8 : size_of(narrowest));
    const bool has_sign = is_signed(kind) ? !says_unsigned : says_unsigned || base != 10;
    if (has_width && has_sign && value.fits(kind)) return value.as(kind);
  }
  return value;
}

scalar promoted(scalar kind) { return size_of(kind) < 4 ? scalar::i32 : kind; }

integer shifted(std::string_view sign, integer value, integer count) {
  const scalar kind = promoted(value.kind);
  // OpenCL C uses only the low bits of the count.
  const std::uint64_t places = count.bits % (8 * size_of(kind));
  if (sign == "<<") return integer{value.bits << places}.as(kind);
  return {value.is_negative() ? ~(~value.bits >> places) : value.bits >> places, kind};
}

/// Works on magnitudes, since dividing the most negative value by -1 would trap.
std::uint64_t divided(std::string_view sign, integer left, integer right) {
  const auto negated_if = [](bool negate, std::uint64_t bits) { return negate ? 0 - bits : bits; };
  const std::uint64_t dividend = negated_if(left.is_negative(), left.bits);
  const std::uint64_t divisor = negated_if(right.is_negative(), right.bits);
  if (sign == "%") return negated_if(left.is_negative(), dividend % divisor);
  return negated_if(left.is_negative() != right.is_negative(), dividend / divisor);
}

bool is_less(integer left, integer right) {
  return left.is_negative() != right.is_negative() ? left.is_negative() : left.bits < right.bits;
}

}  // namespace

bool is_integer(scalar kind) {
  return kind != scalar::f16 && kind != scalar::f32 && kind != scalar::f64;
}

bool is_signed(scalar kind) {
  return kind == scalar::i8 || kind == scalar::i16 || kind == scalar::i32 || kind == scalar::i64;
}

scalar integer_kind(std::size_t size, bool with_sign) {
  if (size == 1) return with_sign ? scalar::i8 : scalar::u8;
  if (size == 2) return with_sign ? scalar::i16 : scalar::u16;
  if (size == 4) return with_sign ? scalar::i32 : scalar::u32;
  return with_sign ? scalar::i64 : scalar::u64;
}

integer integer::as(scalar target) const {
  if (target == scalar::boolean) return {bits != 0, target};
  const std::size_t spare = 64 - 8 * size_of(target);
  const std::uint64_t high = bits << spare;
  if (!is_signed(target)) return {high >> spare, target};
  return {static_cast<std::uint64_t>(static_cast<std::int64_t>(high) >> spare), target};
}

bool integer::fits(scalar target) const {
  const integer converted = as(target);
  return converted.bits == bits && converted.is_negative() == is_negative();
}

scalar common_kind(scalar left, scalar right) {
  left = promoted(left);
  right = promoted(right);
  if (size_of(left) != size_of(right)) return size_of(left) > size_of(right) ? left : right;
  return is_signed(left) ? right : left;
}

std::optional<integer> literal_value(const token& literal, scalar narrowest) {
  if (literal.kind == token_kind::number) return number_value(literal.text, narrowest);
  if (literal.kind != token_kind::character) return std::nullopt;
  const auto code = character_code(literal.text.substr(1, literal.text.size() - 2));
  if (!code) return std::nullopt;
  return integer{*code}.as(scalar::i8).as(narrowest);
}

std::optional<integer> apply_operator(std::string_view sign, integer left, integer right) {
  if (sign == "<<" || sign == ">>") return shifted(sign, left, right);
  const scalar kind = common_kind(left.kind, right.kind);
  left = left.as(kind);
  right = right.as(kind);
  if (sign == "==") return integer{left == right};
  if (sign == "!=") return integer{left != right};
  if (sign == "<") return integer{is_less(left, right)};
  if (sign == ">") return integer{is_less(right, left)};
  if (sign == "<=") return integer{!is_less(right, left)};
  if (sign == ">=") return integer{!is_less(left, right)};
  if (sign == "+") return integer{left.bits + right.bits}.as(kind);
  if (sign == "-") return integer{left.bits - right.bits}.as(kind);
  if (sign == "*") return integer{left.bits * right.bits}.as(kind);
  if (sign == "&") return integer{left.bits & right.bits, kind};
  if (sign == "|") return integer{left.bits | right.bits, kind};
  if (sign == "^") return integer{left.bits ^ right.bits, kind};
  if (right.bits == 0) return std::nullopt;
  return integer{divided(sign, left, right)}.as(kind);
}

}  // namespace clsoa::detail::source
