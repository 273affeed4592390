#pragma once

#include "runtime/host_memory.hpp"
#include "runtime/pinning.hpp"
#include "runtime/runtime.hpp"

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

namespace clsoa::detail {

/// The pinned host memory through which transfers, results and messages pass. Pinning takes longer
/// than most transfers do, so each queue keeps its blocks for the next call.
class pinned_pool final : public service {
  struct block {
    host_memory data;
    std::size_t size = 0;
    std::shared_ptr<pin> pinned;
  };
  using block_list = std::list<block>;  ///< Moving a block between lists cannot fail.

 public:
  /// A block on loan, or none. No command may still be using the block when its loan ends.
  class loan {
   public:
    loan() = default;
    loan(loan&& other) noexcept { *this = std::move(other); }
    loan& operator=(loan&& other) noexcept;
    ~loan();

    [[nodiscard]] std::byte* data() const noexcept {
      return held_.empty() ? nullptr : held_.front().data.get();
    }

   private:
    friend class pinned_pool;
    pinned_pool* pool_ = nullptr;
    block_list held_;
  };

  explicit pinned_pool(runtime& owner) : owner_(owner) {}

  /// At least `size` uninitialised bytes, which are pinned unless the driver refuses. The block
  /// that has been idle longest is taken, since a device writes at half speed to memory that is
  /// still in the cores' caches.
  [[nodiscard]] loan borrow(std::size_t size);
  void trim() override;

 private:
  void take_back(block_list& returned) noexcept;

  runtime& owner_;
  std::mutex mutex_;
  block_list idle_;
  std::size_t idle_bytes_ = 0;
  std::size_t largest_ = 0;
};

}  // namespace clsoa::detail
