#include "algorithm/scratch.hpp"

#include "schema/text.hpp"
#include "schema/value_type.hpp"

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

namespace clsoa::detail::algorithm {

scratch::scratch(scratch_pool& pool, memory buffer, std::size_t size) noexcept
    : pool_(&pool), buffer_(std::move(buffer)), size_(size) {}

scratch::scratch(scratch&& other) noexcept
    : pool_(std::exchange(other.pool_, nullptr)),
      buffer_(std::move(other.buffer_)),
      size_(other.size_) {}

scratch& scratch::operator=(scratch other) noexcept {
  std::swap(pool_, other.pool_);
  std::swap(buffer_, other.buffer_);
  std::swap(size_, other.size_);
  return *this;
}

scratch::~scratch() { repay_with(std::move(buffer_), size_); }

void scratch::repay_with(memory other, std::size_t size) noexcept {
  if (pool_ != nullptr) std::exchange(pool_, nullptr)->take_back(size_, {std::move(other), size});
  buffer_ = {};
}

scratch_pool::entry scratch_pool::take_idle(std::size_t size) {
  const std::scoped_lock lock(mutex_);
  auto best = idle_.end();
  for (auto each = idle_.begin(); each != idle_.end(); ++each) {
    const bool fits = each->size >= size && each->size / 2 <= size;
    if (fits && (best == idle_.end() || each->size <= best->size)) best = each;
  }
  if (best == idle_.end()) return {};
  entry found = std::move(*best);
  idle_.erase(best);
  idle_bytes_ -= found.size;
  return found;
}

scratch scratch_pool::borrow(std::size_t size) {
  entry found = take_idle(size);
  if (!found.buffer) {
    // A little to spare serves a container that grows between calls.
    const std::size_t ample = round_up(size, std::max<std::size_t>(std::bit_floor(size) / 32, 1));
    found.size = ample <= owner_.caps().max_allocation ? ample : size;
    // Not under the lock: a shortage calls trim().
    found.buffer = in_context([&] { return concat("allocating ", size, " bytes of scratch"); },
                              [&] { return allocate_(found.size); });
  }
  const std::scoped_lock lock(mutex_);
  on_loan_ += found.size;
  most_on_loan_ = std::max(most_on_loan_, on_loan_);
  return {*this, std::move(found.buffer), found.size};
}

void scratch_pool::take_back(std::size_t loan, entry returned) noexcept {
  const std::scoped_lock lock(mutex_);
  on_loan_ -= loan;
  if (!returned.buffer) return;
  try {
    idle_bytes_ += idle_.emplace_back(std::move(returned)).size;
  } catch (const std::bad_alloc&) {
    return;  // The buffer is freed instead.
  }
  constexpr std::size_t most_buffers = 1024;  // Each loan searches them.
  while (idle_bytes_ > 2 * most_on_loan_ || idle_.size() > most_buffers) {
    idle_bytes_ -= idle_.front().size;
    idle_.erase(idle_.begin());
  }
}

void scratch_pool::trim() {
  const std::scoped_lock lock(mutex_);
  idle_.clear();
  idle_bytes_ = 0;
  most_on_loan_ = on_loan_;
}

std::size_t scratch_pool::idle_bytes() {
  const std::scoped_lock lock(mutex_);
  return idle_bytes_;
}

}  // namespace clsoa::detail::algorithm
