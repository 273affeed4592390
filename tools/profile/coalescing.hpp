#pragma once

// What hardware makes of one access by a warp.

#include "observation.hpp"
#include "options.hpp"

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace clsoa::profiler {

enum class pattern_kind : std::uint8_t { coalesced, broadcast, strided, misaligned, scattered };

struct pattern {
  pattern_kind kind{};
  std::int64_t stride = 0;  ///< In bytes, if strided.
  friend auto operator<=>(const pattern&, const pattern&) = default;
};

std::string_view name_of(pattern_kind kind);
std::string_view name_of(access_kind kind);

pattern classify(const warp_access& access, std::size_t sector);

/// Part of one element of one record's field.
struct field_piece {
  std::size_t field;
  std::size_t element;
  std::uint64_t record;
  std::size_t within;  ///< Bytes from the element's start.
  std::size_t size;
  std::uint64_t offset;  ///< In the buffer.
};

/// The data among these bytes of the buffer, without padding.
void find_pieces(const observed_parameter& parameter, std::uint64_t offset, std::size_t size,
                 std::vector<field_piece>& into);

struct byte_span {
  std::uint64_t begin;
  std::uint64_t end;
  friend auto operator<=>(const byte_span&, const byte_span&) = default;
};

/// Ascending and disjoint.
std::vector<byte_span> bytes_used(const warp_access& access, const observed_parameter& parameter);

/// The sectors that hold each lane's `size` bytes from `first`, ascending.
std::vector<std::uint64_t> sectors_of(const warp_access& access, std::size_t first,
                                      std::size_t size, std::size_t sector);

/// A lane moves at most this much in one request, and no more than its address is known to be
/// aligned to. A wider access takes several requests.
inline constexpr std::size_t widest_request = 16;

struct access_cost {
  std::size_t requests = 0;
  std::size_t sectors = 0;  ///< Summed over the requests.
  std::size_t bytes_used = 0;
  std::size_t bytes_moved = 0;  ///< A sector that several of the requests share is moved once.
};

access_cost cost_of(const warp_access& access, const observation& launch, std::size_t sector);

}  // namespace clsoa::profiler
