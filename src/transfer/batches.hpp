#pragma once

#include "transfer/lane.hpp"

#include <clsoa/detail/record_range.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace clsoa::detail {

/// The records that share one slot.
struct batch {
  std::vector<record_range> ranges;
  std::size_t count = 0;
};

inline std::vector<batch> make_batches(std::span<const record_range> ranges, std::size_t most) {
  most = std::max<std::size_t>(most, 1);
  std::vector<batch> result;
  for (record_range range : ranges) {
    while (range.count > 0) {
      if (result.empty() || result.back().count == most) result.emplace_back();
      const std::size_t taken = std::min(range.count, most - result.back().count);
      result.back().ranges.push_back({range.first, taken});
      result.back().count += taken;
      range = {range.first + taken, range.count - taken};
    }
  }
  return result;
}

/// Keeps the ring full of reads. `request(n)` enqueues piece n and returns its slot;
/// `consume(n, slot)` is called once it has arrived.
template <class Request, class Consume>
void read_through_ring(const lane& through, std::size_t pieces, Request request, Consume consume) {
  std::array<slot*, lane::ring_size> in_flight{};
  for (std::size_t requested = 0, piece = 0; piece < pieces; ++piece) {
    for (; requested < std::min(pieces, piece + lane::ring_size); ++requested) {
      in_flight[requested % lane::ring_size] = &request(requested);
      through.stream().flush();
    }
    slot& arrived = *in_flight[piece % lane::ring_size];
    wait(std::exchange(arrived.busy_until, {}));
    consume(piece, arrived);
  }
}

}  // namespace clsoa::detail
