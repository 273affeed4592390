#pragma once

#include "profile/output_file.hpp"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace clsoa::detail {

/// A timeline in Chrome's JSON format, which Perfetto opens. One thread at a time.
class chrome_trace {
 public:
  using time = std::chrono::steady_clock::time_point;

  struct slice {
    std::string track;
    std::string_view category;
    std::string name;
    time start;
    std::chrono::nanoseconds length;
    std::uint64_t bytes;
  };

  explicit chrome_trace(std::string path) : file_(std::move(path)) {}

  void add(const slice& each);
  void finish();

 private:
  output_file file_;
  time origin_ = std::chrono::steady_clock::now();
  std::map<std::string, std::size_t> tracks_;
  std::string unwritten_ = R"({"displayTimeUnit":"ns","traceEvents":[)"
                           "\n"
                           R"({"ph":"M","name":"process_name","pid":1,"args":{"name":"clsoa"}})";
};

}  // namespace clsoa::detail
