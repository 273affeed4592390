#include "launch/binder.hpp"

#include "launch/argument_checks.hpp"
#include "schema/text.hpp"
#include "schema/value_conversion.hpp"
#include "storage/column_store.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

namespace clsoa::detail {

std::string binder::label() const { return concat("kernel ", in_quotes(name_)); }

std::string binder::label(const origin& from) {
  const std::string& name = from.target->name;
  const std::string member = from.member != nullptr ? "." + from.member->path : "";
  return concat("argument ", from.position,
                name.empty() && member.empty() ? "" : concat(" (", in_quotes(name + member), ')'));
}

void binder::reset() noexcept {
  position_ = local_bytes_ = 0;
  bound_.clear();
  uses_.clear();
  buffers_.clear();
  written_buffers_.clear();
  has_exposed_columns_ = false;
}

void binder::set(cl_uint index, std::size_t size, const void* value) {
  check(clSetKernelArg(kernel_, index, size, value), "setting it");
  if (tracing() == nullptr) [[likely]]
    return;
  traced_.resize(std::max<std::size_t>(traced_.size(), index + 1));
  traced_[index] = {size, value};
}

void binder::set_buffer(cl_uint index, const bound_buffer& each) {
  set(index, sizeof(cl_mem), &each.buffer);
  if (each.buffer != nullptr) buffers_.push_back(each);
  if (each.buffer != nullptr && each.writes && each.from.target->kind != slot_kind::image) {
    written_buffers_.push_back(each.buffer);
  }
  if (!traced_.empty()) trace_buffer(index, each.from);
}

void binder::trace_buffer(cl_uint index, const origin& from, const traced_column& column) {
  traced_[index].argument = from.target->name;
  if (from.member != nullptr) traced_[index].argument += "." + from.member->path;
  traced_[index].column = column;
}

cl_uint binder::add(const argument_slot& target, const argument& given) {
  const origin from{&target, ++position_};
  return in_context([&] { return concat(label(), ", ", label(from)); },
                    [&]() -> cl_uint {
                      check_argument(target, given);
                      switch (given.kind) {
                        case argument_kind::container:
                          return add_container(from, given);
                        case argument_kind::block:
                          return add_block(from, given);
                        case argument_kind::value:
                          add_value(target, given);
                          break;
                        case argument_kind::buffer:
                          add_memory(from, given);
                          break;
                        case argument_kind::local:
                          // Some drivers refuse a size of zero.
                          set(target.first, std::max<std::size_t>(given.local_size, 1), nullptr);
                          local_bytes_ += std::min(given.local_size, ~local_bytes_);
                          break;
                        case argument_kind::sampler:
                          set(target.first, sizeof(cl_sampler), &given.sampler);
                          break;
                      }
                      return 1;
                    });
}

void binder::add_value(const argument_slot& target, const argument& given) {
  const value_type declared = target.value.value_or(on_device(given.value));
  if (declared == given.value && declared.lanes != 3) {  // Three lanes need a fourth.
    return set(target.first, device_size(declared), given.data);
  }
  alignas(cl_double16) std::array<std::byte, sizeof(cl_double16)> bytes{};
  convert_value(given.value, given.data, declared, bytes.data());
  set(target.first, device_size(declared), bytes.data());
}

void binder::add_memory(const origin& from, const argument& given) {
  const argument_slot& target = *from.target;
  set_buffer(target.first, {given.buffer, from, !target.read_only, target.is_restrict});
}

cl_uint binder::add_container(const origin& from, const argument& given) {
  const argument_slot& target = *from.target;
  column_use how{0, !given.write_only, !target.read_only};
  if (const field* leaf = column_of(given)) {
    how.column = leaf->column;
    add_column(from, target.first, given.source, how);
    return 1;
  }
  return add_view(from, target.first, given.source, view_of(given),
                  given.subset != nullptr ? given.subset->columns : std::span<const std::size_t>(),
                  how);
}

void binder::add_column(const origin& from, cl_uint first, const container* source,
                        column_use use) {
  bound_.push_back({from, source, nullptr, first, uses_.size(), 1});
  uses_.push_back(use);
}

/// No `columns` means all of them.
cl_uint binder::add_view(const origin& from, cl_uint first, const container* source,
                         const schema& view, std::span<const std::size_t> columns, column_use how) {
  // Hidden columns go along with the rest, so that records can move whole.
  const std::size_t count = columns.empty() ? view.columns.size() : columns.size();
  bound_.push_back({from, source, &view, first, uses_.size(), count});
  for (std::size_t index = 0; index < count; ++index) {
    uses_.push_back({columns.empty() ? index : columns[index],
                     how.reads || index >= view.visible_columns, how.writes});
  }
  return static_cast<cl_uint>(view.visible_columns + (view.has_planes ? 2 : 1));
}

cl_uint binder::add_block(const origin& from, const argument& given) {
  const schema& type = *given.block;
  const auto* host = static_cast<const std::byte*>(given.data);
  auto known = block_layouts_.find(&type);
  if (known == block_layouts_.end())
    known = block_layouts_.emplace(&type, block_values(type)).first;

  block_bytes_.assign(known->second.size, std::byte{});
  for (const auto& [leaf, offset] : known->second.entries) {
    for (std::size_t k = 0; k < leaf->elements; ++k) {
      std::memcpy(&block_bytes_[offset + k * device_size(leaf->type)],
                  host + leaf->host_offset_of(k), data_size(leaf->type));
    }
  }
  cl_uint next = from.target->first;
  set(next++, block_bytes_.size(), block_bytes_.data());

  for (const block_handle& each : type.handles) {
    const origin member{from.target, from.position, &each};
    const shape& declared = *each.member->source;
    if (each.records == nullptr) {
      cl_mem buffer = nullptr;
      std::memcpy(&buffer, host + each.host_offset, sizeof(cl_mem));
      set_buffer(next++, {buffer, member, !declared.read_only, false});
      continue;
    }
    const container* source = declared.target(host + each.host_offset);
    const column_use how{0, true, !declared.read_only};
    if (each.records->is_value()) {
      add_column(member, next++, source, how);
    } else {
      next += add_view(member, next, source, *each.records, {}, how);
    }
  }
  return next - from.target->first;
}

bool binder::has_containers() const noexcept {
  return std::any_of(bound_.begin(), bound_.end(),
                     [](const bound_container& each) { return each.source != nullptr; });
}

runtime_ptr binder::known_owner() const {
  for (const bound_container& each : bound_) {
    if (each.source == nullptr) continue;
    if (runtime_ptr own = each.source->owner()) return own;
  }
  return nullptr;
}

std::span<const column_use> binder::uses_of(const bound_container& each) const {
  return std::span(uses_).subspan(each.first_use, each.uses);
}

std::span<const column_use> binder::visible_uses_of(const bound_container& each) const {
  return uses_of(each).first(each.view != nullptr ? each.view->visible_columns : 1);
}

void binder::set_container(bound_container& each, const runtime_ptr& on) {
  column_store* store = each.source != nullptr ? each.source->prepare(on, uses_of(each)) : nullptr;
  const cl_ulong size = store != nullptr ? each.source->size() : 0;
  const cl_ulong pitch = store != nullptr ? store->device().capacity : 0;
  if (size > 0) each.store = store;

  cl_uint next = each.first;
  if (each.view != nullptr) {
    set(next++, sizeof(size), &size);
    if (each.view->has_planes) set(next++, sizeof(pitch), &pitch);
  }
  // No other argument can hold a column that the program has never seen.
  const bool is_exposed = store != nullptr && store->is_exposed();
  const bool needs_checks = is_exposed || each.from.target->is_constant ||
                            std::ranges::count(bound_, each.source, &bound_container::source) > 1;
  has_exposed_columns_ = has_exposed_columns_ || is_exposed;
  for (const column_use& use : visible_uses_of(each)) {
    cl_mem buffer = size > 0 ? store->device().buffers[use.column].get() : nullptr;
    set(next, sizeof(cl_mem), &buffer);
    if (needs_checks && size > 0) {
      buffers_.push_back({buffer, each.from, use.writes, true, store->device().place(use.column)});
    }
    if (!traced_.empty()) [[unlikely]] {
      trace_buffer(
          next, each.from,
          {store, store != nullptr ? store->device().type : nullptr, use.column, size, use.writes});
    }
    ++next;
  }
}

void binder::apply(const runtime_ptr& on) {
  const std::size_t plain_buffers = buffers_.size();
  for (bound_container& each : bound_) {
    in_context([&] { return concat(label(), ", ", label(each.from)); },
               [&] { set_container(each, on); });
  }
  if (buffers_.empty()) return;
  // Only a column that the program holds can be a sub-buffer, or have one.
  if (has_exposed_columns_) {
    for (bound_buffer& each : std::span(buffers_).first(plain_buffers))
      each.place = locate(each.buffer);
  }
  refuse_aliases();
  if (on) refuse_large_constants(on->caps());
}

// No CPU driver enforces this, and a GPU's may fail only once the kernel runs.
void binder::refuse_large_constants(const capabilities& caps) const {
  for (const bound_buffer& each : buffers_) {
    if (!each.from.target->is_constant) continue;
    const auto size = query<std::size_t>(clGetMemObjectInfo, each.buffer, cl_mem_info{CL_MEM_SIZE});
    if (size <= caps.max_constant_bytes) continue;
    throw error(concat(label(), ", ", label(each.from), ": its buffer has ", size, " bytes, but ",
                       in_quotes(caps.name), " allows ", caps.max_constant_bytes,
                       " in constant memory; declare it global const"));
  }
}

void binder::refuse_aliases() {
  std::sort(buffers_.begin(), buffers_.end(), [](const bound_buffer& a, const bound_buffer& b) {
    return a.place.whole != b.place.whole ? std::less<>()(a.place.whole, b.place.whole)
                                          : a.from.position < b.from.position;
  });
  for (auto a = buffers_.begin(); a != buffers_.end(); ++a) {
    for (auto b = a + 1; b != buffers_.end() && b->place.whole == a->place.whole; ++b) {
      if ((a->writes || b->writes) && (a->exclusive || b->exclusive) &&
          a->place.overlaps(b->place)) {
        throw error(concat(label(), ": ", label(a->from), " and ", label(b->from),
                           " share a buffer, which the kernel may write. Columns are restrict, so "
                           "bind it once, or pass a copy"));
      }
    }
  }
}

launch_outputs binder::outputs() const {
  launch_outputs result{{}, written_buffers_};
  for (const bound_container& each : bound_) {
    if (each.store == nullptr || !uses_of(each).front().writes) continue;
    const bool has_pitch = each.view != nullptr && each.view->has_planes;
    result.containers.push_back({label(each.from), each.store->device(), each.source->size(),
                                 visible_uses_of(each),
                                 each.first + (each.view != nullptr ? 1 : 0) + (has_pitch ? 1 : 0),
                                 has_pitch ? std::optional(each.first + 1) : std::nullopt});
  }
  return result;
}

void binder::hand_over() {
  for (const bound_container& each : bound_) {
    if (each.store != nullptr) each.store->expose();
  }
  commit(nullptr);
  for (const bound_container& each : bound_) {
    if (each.store == nullptr) continue;
    each.store->holds().add(each.store->owner().stream(), {kernel_, each.first},
                            visible_uses_of(each));
  }
}

void binder::commit(cl_event launch) noexcept {
  for (const bound_container& each : bound_) {
    if (each.source != nullptr) each.source->commit(uses_of(each), launch);
  }
}

}  // namespace clsoa::detail
