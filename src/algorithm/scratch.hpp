#pragma once

#include "runtime/runtime.hpp"

#include <cstddef>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

namespace clsoa::detail::algorithm {

class scratch_pool;

/// A buffer on loan. It may go back while commands still use it, since the queue runs in order.
class scratch {
 public:
  scratch() = default;
  scratch(scratch_pool& pool, memory buffer, std::size_t size) noexcept;
  scratch(scratch&& other) noexcept;
  scratch& operator=(scratch other) noexcept;
  ~scratch();

  [[nodiscard]] cl_mem get() const noexcept { return buffer_.get(); }
  [[nodiscard]] bool is_from(const scratch_pool& pool) const noexcept { return pool_ == &pool; }

  /// Gives the pool this buffer of `size` bytes, or nothing if it is null, in place of the loan.
  void repay_with(memory other, std::size_t size) noexcept;

 private:
  scratch_pool* pool_ = nullptr;
  memory buffer_;
  std::size_t size_ = 0;
};

/// The buffers that algorithms have finished with. It keeps at most twice the bytes that were ever
/// on loan at once, and lets the oldest go first.
class scratch_pool final : public service {
 public:
  using allocator = std::function<memory(std::size_t)>;

  /// Of ordinary device memory.
  explicit scratch_pool(runtime& owner)
      : scratch_pool(owner, [&owner](std::size_t size) { return owner.allocate(size); }) {}
  scratch_pool(runtime& owner, allocator allocate)
      : owner_(owner), allocate_(std::move(allocate)) {}

  /// At least `size` uninitialised bytes, and at most twice as many.
  scratch borrow(std::size_t size);
  void trim() override;
  [[nodiscard]] std::size_t idle_bytes();

 private:
  friend class scratch;

  struct entry {
    memory buffer;
    std::size_t size = 0;
  };

  entry take_idle(std::size_t size);
  void take_back(std::size_t loan, entry returned) noexcept;

  runtime& owner_;
  allocator allocate_;
  std::mutex mutex_;
  std::vector<entry> idle_;  ///< Oldest first.
  std::size_t idle_bytes_ = 0;
  std::size_t on_loan_ = 0;
  std::size_t most_on_loan_ = 0;
};

}  // namespace clsoa::detail::algorithm
