#pragma once

// Structs as bytes. A struct takes part by listing its members in a static `members(self)`.
// Every integer is written as a little-endian base-128 number, and a sequence as its length and
// then its elements.

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace clsoa::detail {

template <class T>
void encode(std::string& out, const T& value) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    auto rest = static_cast<std::uint64_t>(value);
    for (; rest >= 0x80; rest >>= 7) out += static_cast<char>(rest | 0x80);
    out += static_cast<char>(rest);
  } else if constexpr (std::is_same_v<T, std::string>) {
    encode(out, value.size());
    out += value;
  } else if constexpr (std::ranges::range<T>) {
    if constexpr (requires(T sequence) { sequence.clear(); }) encode(out, value.size());
    for (const auto& each : value) encode(out, each);
  } else {
    std::apply([&](const auto&... each) { (encode(out, each), ...); }, T::members(value));
  }
}

template <class T>
std::string encoded(const T& value) {
  std::string bytes;
  encode(bytes, value);
  return bytes;
}

/// Consumes the value from the front of `in`. Throws std::runtime_error if that ends too soon.
template <class T>
void decode(std::string_view& in, T& value) {
  const auto require = [&](std::uint64_t size) {
    if (size > in.size()) throw std::runtime_error("an entry ends too soon");
  };
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    std::uint64_t number = 0;
    for (unsigned shift = 0, byte = 0x80; byte >= 0x80 && shift < 64; shift += 7) {
      require(1);
      byte = static_cast<unsigned char>(in.front());
      in.remove_prefix(1);
      number |= std::uint64_t{byte & 0x7F} << shift;
    }
    value = static_cast<T>(number);
  } else if constexpr (requires { value.clear(); }) {
    std::size_t size = 0;
    decode(in, size);
    require(size);
    if constexpr (std::is_same_v<T, std::string>) {
      value = in.substr(0, size);
      in.remove_prefix(size);
    } else {
      value.clear();
      while (value.size() < size) decode(in, value.emplace_back());
    }
  } else if constexpr (std::ranges::range<T>) {
    for (auto& each : value) decode(in, each);
  } else {
    std::apply([&](auto&... each) { (decode(in, each), ...); }, T::members(value));
  }
}

template <class T>
T decoded(std::string_view bytes) {
  T value{};
  decode(bytes, value);
  return value;
}

}  // namespace clsoa::detail
