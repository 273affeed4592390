#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace clsoa::detail {

/// Folds a word into a hash. It tells accidents apart, not forgeries.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t word) noexcept {
  return std::rotl((hash ^ word) * 0x9E3779B97F4A7C15U, 29) + 1;
}

/// Part of the capture format. Four chains let it run at the speed of memory.
inline std::uint64_t checksum(std::span<const std::byte> bytes) noexcept {
  using block = std::array<std::uint64_t, 4>;
  block chains{bytes.size(), 1, 2, 3};
  const auto fold = [&](std::size_t size) {
    block words{};
    std::memcpy(words.data(), bytes.data(), size);
    for (std::size_t at = 0; at < chains.size(); ++at) chains[at] = mix(chains[at], words[at]);
    bytes = bytes.subspan(size);
  };
  while (bytes.size() >= sizeof(block)) fold(sizeof(block));
  if (!bytes.empty()) fold(bytes.size());
  return mix(mix(mix(mix(0, chains[0]), chains[1]), chains[2]), chains[3]);
}

}  // namespace clsoa::detail
