#include "launch/stored_argument.hpp"

#include "schema/schema.hpp"

#include <clsoa/detail/container.hpp>
#include <clsoa/error.hpp>

#include <algorithm>
#include <cstring>

namespace clsoa::detail {

stored_argument::stored_argument(const argument& given)
    : argument_(given), sampler_(handle<cl_sampler>::retain(given.sampler)) {
  const auto* const data = static_cast<const std::byte*>(given.data);
  if (given.kind == argument_kind::value) bytes_.assign(data, data + data_size(given.value));
  if (given.kind == argument_kind::block) {
    bytes_.assign(data, data + given.block->record_size());
    keep_handles_of_block();
  }
  if (given.source != nullptr) containers_.push_back(given.source->lifetime());
  if (given.buffer != nullptr) buffers_.push_back(handle<cl_mem>::retain(given.buffer));
}

void stored_argument::keep_handles_of_block() {
  for (const block_handle& each : argument_.block->handles) {
    const std::byte* const member = &bytes_[each.host_offset];
    if (each.records == nullptr) {
      cl_mem buffer = nullptr;
      std::memcpy(&buffer, member, sizeof(cl_mem));
      if (buffer != nullptr) buffers_.push_back(handle<cl_mem>::retain(buffer));
    } else if (const container* const source = each.member->source->target(member)) {
      containers_.push_back(source->lifetime());
    }
  }
}

argument stored_argument::get() const {
  if (std::ranges::any_of(containers_, [](const auto& each) { return each.expired(); })) {
    throw error("its container has been destroyed; call set_arg again");
  }
  argument result = argument_;
  result.data = bytes_.data();
  return result;
}

}  // namespace clsoa::detail
