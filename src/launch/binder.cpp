#include "launch/binder.hpp"

#include "launch/argument_checks.hpp"
#include "layout/block_layout.hpp"
#include "layout/grouped_layout.hpp"
#include "schema/text.hpp"
#include "schema/value_conversion.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

namespace clsoa::detail {
namespace {

/// The layout in which a macro kernel sees a container, which may be null.
const device_layout& macro_layout(const container* source, const schema& type) {
  return source != nullptr ? source->layout_for(traits_layout(type)) : traits_layout(type);
}

}  // namespace

bool binder::bound_container::has_pitch() const { return view != nullptr && view->has_planes; }

std::span<const column_use> binder::bound_container::visible_uses() const {
  return uses.span().first(view != nullptr ? view->visible_columns : 1);
}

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
  buffers_.clear();
}

void binder::set(cl_uint index, std::size_t size, const void* value) {
  check(clSetKernelArg(kernel_, index, size, value), "setting it");
  if (tracing() == nullptr) return;
  traced_.resize(std::max<std::size_t>(traced_.size(), index + 1));
  traced_[index] = {size, value};
}

void binder::set_buffer(cl_uint index, const bound_buffer& each) {
  set(index, sizeof(cl_mem), &each.buffer);
  if (each.buffer != nullptr) buffers_.push_back(each);
  if (traced_.empty()) return;
  traced_[index].argument = each.from.target->name;
  if (each.from.member != nullptr) traced_[index].argument += "." + each.from.member->path;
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
  const access_mode mode = target.read_only   ? access_mode::read
                           : given.write_only ? access_mode::overwrite
                                              : access_mode::write;
  const schema& type = given.source->type();
  if (const field* leaf = column_of(given)) {
    add_column(from, target.first, given.source, type,
               {traits_layout(type).place(*leaf).column, mode});
    return 1;
  }
  return add_view(from, target.first, given.source, view_of(given),
                  given.subset != nullptr ? given.subset->columns : std::span<const std::size_t>(),
                  mode);
}

void binder::add_column(const origin& from, cl_uint first, const container* source,
                        const schema& type, column_use use) {
  bound_.push_back({from, source, nullptr, first, &macro_layout(source, type), {use}});
}

/// No `columns` means all of them.
cl_uint binder::add_view(const origin& from, cl_uint first, const container* source,
                         const schema& view, std::span<const std::size_t> columns,
                         access_mode mode) {
  const device_layout& seen = traits_layout(view);
  const device_layout& layout = macro_layout(source, source != nullptr ? source->type() : view);
  column_uses uses(columns, mode);
  // Hidden columns go along with the rest, so that records can move whole.
  for (std::size_t index = 0; columns.empty() && index < layout.columns.size(); ++index) {
    const bool is_kept = index >= seen.visible_columns && mode == access_mode::overwrite;
    uses.push_back({index, is_kept ? access_mode::write : mode});
  }
  bound_.push_back({from, source, &seen, first, &layout, std::move(uses)});
  return static_cast<cl_uint>(seen.visible_columns + (seen.has_planes ? 2 : 1));
}

cl_uint binder::add_block(const origin& from, const argument& given) {
  const schema& type = *given.block;
  const auto* host = static_cast<const std::byte*>(given.data);
  const column& values = block_values(type);
  block_bytes_.assign(values.stride, std::byte{});
  values.pack(host, block_bytes_.data());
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
    const access_mode mode = declared.read_only ? access_mode::read : access_mode::write;
    if (each.records->is_value()) {
      add_column(member, next++, source, *each.records, {0, mode});
    } else {
      next += add_view(member, next, source, *each.records, {}, mode);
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

void binder::set_container(bound_container& each, const runtime_ptr& on) {
  if (each.source != nullptr) each.access.emplace(*each.source, on, *each.layout, each.uses);
  const cl_ulong size = each.size();
  const cl_ulong pitch = each.access ? each.access->columns().capacity : 0;
  cl_uint next = each.first;
  if (each.view != nullptr) set(next++, sizeof(size), &size);
  if (each.has_pitch()) set(next++, sizeof(pitch), &pitch);
  for (const column_use& use : each.visible_uses()) {
    cl_mem buffer = size > 0 ? each.access->columns()[use.column] : nullptr;
    set_buffer(next++, {buffer, each.from, use.writes(), true, true});
    if (traced_.empty() || size == 0) continue;
    traced_[next - 1].column = {&each.access->store().meter(), each.layout, use.column, size,
                                use.writes()};
  }
}

void binder::apply(const runtime_ptr& on) {
  bool has_exposed_columns = false;
  for (bound_container& each : bound_) {
    in_context([&] { return concat(label(), ", ", label(each.from)); },
               [&] { set_container(each, on); });
    has_exposed_columns = has_exposed_columns || (each.size() > 0 && each.access->is_exposed());
  }
  // Only a column that the program holds can be a sub-buffer, or have one.
  if (has_exposed_columns) {
    for (bound_buffer& each : buffers_) each.place = locate(each.buffer);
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
  launch_outputs result;
  for (const bound_buffer& each : buffers_) {
    const bool is_image = each.from.target->kind == slot_kind::image;
    if (each.writes && !each.is_column && !is_image) result.buffers.push_back(each.buffer);
  }
  for (const bound_container& each : bound_) {
    if (each.size() == 0 || !each.uses.any_write()) continue;
    const cl_uint first = each.first + (each.view != nullptr ? 1 : 0) + (each.has_pitch() ? 1 : 0);
    result.containers.push_back({label(each.from), each.access->columns(), each.size(),
                                 each.visible_uses(), first,
                                 each.has_pitch() ? std::optional(each.first + 1) : std::nullopt});
  }
  return result;
}

void binder::hand_over() {
  for (const bound_container& each : bound_) {
    if (each.size() == 0) continue;
    each.access->require_own_buffers();
    each.access->store().expose();
  }
  commit({});
  for (const bound_container& each : bound_) {
    if (each.size() == 0) continue;
    column_store& store = each.access->store();
    store.holds().add(store.owner().stream(), {kernel_, each.first}, each.visible_uses());
  }
}

void binder::commit(const event& launch) {
  for (bound_container& each : bound_) {
    if (each.access) each.access->commit(launch);
  }
}

}  // namespace clsoa::detail
