#include "profile/chrome_trace.hpp"

#include "profile/format.hpp"

#include <utility>

namespace clsoa::detail {
namespace {

std::string microseconds(std::chrono::nanoseconds length) {
  return fixed(std::chrono::duration<double, std::micro>(length).count(), 3);
}

}  // namespace

void chrome_trace::add(const slice& each) {
  const auto [track, is_new] = tracks_.try_emplace(each.track, tracks_.size() + 1);
  const std::string head = concat(",\n", R"({"pid":1,"tid":)", track->second);
  if (is_new) {
    unwritten_ += concat(head, R"(,"ph":"M","name":"thread_name","args":{"name":)",
                         json_string(each.track), "}}");
  }
  unwritten_ +=
      concat(head, R"(,"ph":"X","cat":)", json_string(each.category), R"(,"name":)",
             json_string(each.name), R"(,"ts":)", microseconds(each.start - origin_), R"(,"dur":)",
             microseconds(each.length), R"(,"args":{"bytes":)", each.bytes, "}}");
  if (unwritten_.size() > (std::size_t{1} << 16)) file_.write(std::exchange(unwritten_, {}));
}

void chrome_trace::finish() { file_.write(std::exchange(unwritten_, {}) + "\n]}\n"); }

}  // namespace clsoa::detail
