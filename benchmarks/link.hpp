#pragma once

// The baselines for transfers.

#include "harness.hpp"

#include <algorithm>
#include <cstddef>
#include <span>

namespace bench {

/// The link's limit: writes and reads of memory that the driver has allocated as pinned.
class pinned_link {
 public:
  explicit pinned_link(std::size_t bytes)
      : bytes_(bytes),
        piece_(std::min<std::size_t>(bytes, std::size_t{1} << 29)),
        device_(device_buffer(piece_)),
        pinned_(clsoa::default_queue().context(), cl_mem_flags{CL_MEM_ALLOC_HOST_PTR}, piece_),
        host_(queue_.enqueueMapBuffer(pinned_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, piece_)) {}
  pinned_link(const pinned_link&) = delete;
  pinned_link& operator=(const pinned_link&) = delete;
  ~pinned_link() { queue_.enqueueUnmapMemObject(pinned_, host_); }

  void enqueue(bool up) const {
    for (std::size_t done = 0; done < bytes_; done += piece_) {
      const std::size_t size = std::min(piece_, bytes_ - done);
      require_success(up ? queue_.enqueueWriteBuffer(device_, CL_FALSE, 0, size, host_)
                         : queue_.enqueueReadBuffer(device_, CL_FALSE, 0, size, host_));
    }
    queue_.flush();
  }
  [[nodiscard]] contender move(bool up) const {
    return wall_time([=, this] { enqueue(up); });
  }

 private:
  cl::CommandQueue queue_ = clsoa::default_queue().native();
  std::size_t bytes_;
  std::size_t piece_;
  cl::Buffer device_;
  cl::Buffer pinned_;
  void* host_;
};

/// What programs do today: a std::vector written and read as one buffer.
class plain_link {
 public:
  explicit plain_link(std::span<Light> records)
      : host_(std::as_writable_bytes(records)),
        device_(device_buffer(host_.size(), host_.data())) {}

  void write(cl_bool blocking = CL_TRUE) const {
    require_success(queue_.enqueueWriteBuffer(device_, blocking, 0, host_.size(), host_.data()));
  }
  void read() const {
    require_success(queue_.enqueueReadBuffer(device_, CL_TRUE, 0, host_.size(), host_.data()));
  }
  [[nodiscard]] contender round_trip() const {
    return wall_time([this] {
      write(CL_FALSE);
      read();
    });
  }

 private:
  cl::CommandQueue queue_ = clsoa::default_queue().native();
  std::span<std::byte> host_;
  cl::Buffer device_;
};

}  // namespace bench
