#pragma once

#include <clsoa/transfer_counts.hpp>

#include <atomic>
#include <cstdint>

namespace clsoa::detail {

enum class direction : bool { upload, download };

class transfer_meter {
 public:
  /// Each transfer is counted by `total` too.
  explicit transfer_meter(transfer_meter* total = nullptr) noexcept : total_(total) {}

  void add(direction way, std::uint64_t bytes) noexcept {
    if (total_ != nullptr) total_->add(way, bytes);
    ++(way == direction::upload ? uploads_ : downloads_);
    (way == direction::upload ? bytes_uploaded_ : bytes_downloaded_) += bytes;
  }

  [[nodiscard]] transfer_counts read() const noexcept {
    return {uploads_, bytes_uploaded_, downloads_, bytes_downloaded_};
  }

 private:
  transfer_meter* total_;
  std::atomic<std::uint64_t> uploads_{0};
  std::atomic<std::uint64_t> bytes_uploaded_{0};
  std::atomic<std::uint64_t> downloads_{0};
  std::atomic<std::uint64_t> bytes_downloaded_{0};
};

}  // namespace clsoa::detail
