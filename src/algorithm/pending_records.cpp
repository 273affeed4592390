#include "algorithm/pending_records.hpp"

#include <algorithm>
#include <utility>

namespace clsoa::detail::algorithm {
namespace {

std::size_t size_or_zero(const memory& buffer) noexcept {
  std::size_t size = 0;
  if (buffer) clGetMemObjectInfo(buffer.get(), CL_MEM_SIZE, sizeof size, &size, nullptr);
  return size;
}

}  // namespace

pending_records::pending_records(const algorithm_context& context, container& target,
                                 const device_layout& layout, std::size_t count)
    : context_(context),
      target_(target),
      count_(count),
      fresh_(layout),
      loans_(fresh_.buffers.size()) {
  if (count == 0) return;
  require_room(*context.on(), layout, count);
  target.expect_records(count);
  const device_access present(target, context.on(), target.present_layout(),
                              access_mode::overwrite);
  fresh_.capacity = std::min(present.columns().capacity, max_records(*context.on(), layout));
  if (count <= fresh_.capacity) return;
  constexpr std::size_t warp = 32;  // Each plane then starts where a warp's accesses do.
  fresh_.capacity = std::min(round_up(count, warp), max_records(*context.on(), layout));
}

void pending_records::supply(std::size_t column, scratch buffer) {
  fresh_.buffers[column] = memory::retain(buffer.get());
  loans_[column] = std::move(buffer);
}

const device_columns& pending_records::allocate(std::span<const std::size_t> which) {
  if (count_ == 0) return fresh_;
  for (const std::size_t column : which) {
    supply(column, context_.borrow(fresh_.bytes(column)));
  }
  return fresh_;
}

void pending_records::install() {
  target_.replace_records(context_.on(), fresh_, count_);
  // The old records may have had another number of columns.
  fresh_.buffers.resize(loans_.size());
  for (std::size_t column = 0; column < loans_.size(); ++column) {
    const std::size_t size = size_or_zero(fresh_.buffers[column]);
    loans_[column].repay_with(size > 0 ? std::move(fresh_.buffers[column]) : memory(), size);
  }
}

void pending_records::lose() const {
  device_access(target_, context_.on(), target_.present_layout(), access_mode::overwrite)
      .lose(status_of(std::current_exception()));
}

void install_both(pending_records& first, pending_records& second) {
  // Only a copy into buffers that the program holds can fail, so such a copy goes first.
  if (second.target_.is_exposed() && !first.target_.is_exposed())
    return install_both(second, first);
  first.install();
  try {
    second.install();
  } catch (...) {
    first.lose();
    throw;
  }
}

}  // namespace clsoa::detail::algorithm
