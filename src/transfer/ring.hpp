#pragma once

// Half of a lane's ring is with the link, while threads fill or empty the other half. Were each
// slot finished before the next began, all the threads would wait for the slowest.

#include "runtime/thread_pool.hpp"
#include "transfer/lane.hpp"

#include <cstddef>
#include <utility>
#include <vector>

namespace clsoa::detail {

struct slot_in_use {
  slot* place = nullptr;
  parallel_job copying;
};

/// `prepare(n)` takes a slot and starts to fill it with piece n. `send(n, slot)` is called once it
/// is full.
template <class Prepare, class Send>
void write_through_ring(const lane& through, std::size_t pieces, Prepare prepare, Send send) {
  std::vector<slot_in_use> ring(through.ring_size());
  for (std::size_t prepared = 0, piece = 0; piece < pieces; ++piece) {
    for (; prepared < pieces && prepared <= piece + ring.size() / 2; ++prepared) {
      ring[prepared % ring.size()] = prepare(prepared);
    }
    auto& [place, copying] = ring[piece % ring.size()];
    copying.finish();
    send(piece, *place);
  }
}

/// `request(n)` enqueues and flushes piece n, and returns its slot. Once it has arrived,
/// `consume(n, slot)` returns the job that empties the slot.
template <class Request, class Consume>
void read_through_ring(lane& through, std::size_t pieces, Request request, Consume consume) {
  std::vector<slot_in_use> ring(through.ring_size());
  for (std::size_t requested = 0, piece = 0; piece < pieces; ++piece) {
    for (; requested < pieces && requested < piece + ring.size() / 2; ++requested) {
      auto& [place, copying] = ring[requested % ring.size()];
      copying.finish();
      place = &request(requested);
    }
    auto& [place, copying] = ring[piece % ring.size()];
    wait(std::exchange(place->busy_until, {}));
    copying = consume(piece, *place);
  }
  if (pieces == 1) through.rewind();  // The stream is in order, so no slot is busy now.
}

}  // namespace clsoa::detail
