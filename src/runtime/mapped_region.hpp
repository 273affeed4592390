#pragma once

#include "runtime/command_stream.hpp"
#include "runtime/process_exit.hpp"

#include <cstddef>
#include <utility>

namespace clsoa::detail {

/// Part of a buffer, mapped until `unmap` or destruction. The stream must outlive it.
class mapped_region {
 public:
  mapped_region(const command_stream& stream, memory buffer, cl_map_flags flags, std::size_t offset,
                std::size_t size)
      : stream_(&stream),
        buffer_(std::move(buffer)),
        data_(stream.map(buffer_.get(), flags, offset, size, ready_)) {}

  mapped_region(const mapped_region&) = delete;
  mapped_region& operator=(const mapped_region&) = delete;

  ~mapped_region() {
    try {
      if (!process_is_exiting()) unmap();
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): callers who care call unmap
    }
  }

  /// Blocks until the bytes are there.
  [[nodiscard]] std::byte* data() const {
    wait(ready_);
    return data_;
  }

  event unmap() {
    if (data_ == nullptr) return {};
    event done = stream_->unmap(buffer_.get(), data_);
    data_ = nullptr;
    return done;
  }

 private:
  const command_stream* stream_;
  memory buffer_;
  event ready_;
  std::byte* data_;
};

}  // namespace clsoa::detail
