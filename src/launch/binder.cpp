#include "launch/binder.hpp"

#include "launch/argument_checks.hpp"
#include "launch/layout_choice.hpp"
#include "launch/struct_binding.hpp"
#include "layout/grouped_layout.hpp"
#include "layout/parameter_block_layout.hpp"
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
  if (source == nullptr) return traits_layout(type);
  note_macro_use(source->preference());
  return source->layout_for(traits_layout(type));
}

/// Whether the profiler can name what the column holds by the host's fields.
bool has_own_fields(const device_layout& layout, std::size_t index) {
  const std::vector<field>& fields = layout.type->fields;
  const auto is_own = [&](const placement& part) {
    return std::ranges::any_of(fields, [&](const field& leaf) { return &leaf == part.leaf; });
  };
  const auto are_own = [&](const column& each) { return std::ranges::all_of(each.parts, is_own); };
  return layout.text != "declared" && index < layout.visible_columns &&
         std::ranges::all_of(layout.base->columns, are_own);
}

bool is_plain_buffer(cl_mem object) {
  return query<cl_mem_object_type>(clGetMemObjectInfo, object, cl_mem_info{CL_MEM_TYPE}) ==
         CL_MEM_OBJECT_BUFFER;
}

access_mode mode_for(const argument& given, bool writes) {
  return !writes            ? access_mode::read
         : given.write_only ? access_mode::overwrite
                            : access_mode::write;
}

}  // namespace

std::string binder::label() const { return concat("kernel ", in_quotes(name_)); }

std::string binder::label(const origin& from) {
  const std::string& name = from.target->name;
  const std::string member = from.member != nullptr ? "." + from.member->path : "";
  return concat("argument ", from.position,
                name.empty() && member.empty() ? "" : concat(" (", in_quotes(name + member), ')'));
}

std::string binder::label(const argument_slot& target, std::size_t position) const {
  return concat(label(), ", ", label(origin{&target, position}));
}

void binder::reset() noexcept {
  position_ = local_bytes_ = 0;
  is_complete_ = true;
  bound_.clear();
  parameters_.clear();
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
  const bool is_image = each.buffer != nullptr && !is_plain_buffer(each.buffer);
  (is_image ? traced_[index].is_image_or_sampler : traced_[index].is_buffer) = true;
  traced_[index].argument = each.from.target->name;
  if (each.from.member != nullptr) traced_[index].argument += "." + each.from.member->path;
}

cl_uint binder::add(const argument_slot& target, const argument& given) {
  const origin from{&target, ++position_};
  const auto add_checked = [&]() -> cl_uint {
    if (given.kind != argument_kind::unchanged) check_argument(target, given);
    switch (given.kind) {
      case argument_kind::container:
        if (!binds_structs(target, given)) return add_container(from, given);
        add_records(from, given);
        break;
      case argument_kind::block:
        if (!binds_structs(target, given)) return add_block(from, given);
        add_struct(target, given);
        break;
      case argument_kind::value:
        add_value(target, given);
        break;
      case argument_kind::buffer:
        add_memory(from, given);
        break;
      case argument_kind::local:
        add_local(target, given);
        break;
      case argument_kind::sampler:
        set(target.first, sizeof(cl_sampler), &given.sampler);
        if (!traced_.empty()) traced_[target.first].is_image_or_sampler = true;
        break;
      case argument_kind::unchanged:
        is_complete_ = false;
        break;
    }
    return 1;
  };
  return in_context([&] { return concat(label(), ", ", label(from)); }, add_checked);
}

void binder::add_local(const argument_slot& target, const argument& given) {
  const std::size_t bytes = local_bytes_for(target, given);
  // Some drivers refuse a size of zero.
  set(target.first, std::max<std::size_t>(bytes, 1), nullptr);
  local_bytes_ += std::min(bytes, ~local_bytes_);
}

void binder::add_struct(const argument_slot& target, const argument& given) {
  const struct_match& matched = match_for(target, *given.block);
  const column& structs = matched.layout->columns.front();
  const std::size_t size = target.value ? device_size(*target.value) : target.struct_size;
  // PoCL does not check the size of a struct.
  if (size != 0 && size != structs.stride) {
    throw error(concat(given.block->display_name(), " has ", structs.stride, " bytes, but ",
                       target.type_name, " has ", size));
  }
  block_bytes_.assign(structs.stride, std::byte{});
  structs.pack(static_cast<const std::byte*>(given.data), block_bytes_.data());
  set(target.first, block_bytes_.size(), block_bytes_.data());
}

void binder::add_records(const origin& from, const argument& given) {
  const argument_slot& target = *from.target;
  const struct_match& matched = match_for(target, given.source->type());
  if (target.translated) return add_translated(from, given, *target.translated);
  const column_use use{0, mode_for(given, target.writes_records)};
  const std::size_t index =
      add_uses(from, given.source, given.source->layout_for(*matched.layout), {use});
  bound_[index].declared = matched.declared;
  parameters_.push_back({container_parameter::role::structs, target.first, index, from, use});
}

void binder::add_translated(const origin& from, const argument& given,
                            const translated_records& records) {
  using role = container_parameter::role;
  const auto use_for = [&](column_use use) {
    return column_use{use.column, mode_for(given, use.writes())};
  };
  column_uses uses;
  for (const auto& each : records.columns) uses.push_back(use_for(each.second));
  const std::size_t index =
      add_uses(from, given.source, given.source->layout_for(*records.layout), uses);
  for (const auto& [parameter, use] : records.columns) {
    parameters_.push_back({role::column, parameter, index, from, use_for(use)});
  }
  for (const cl_uint each : records.pitches)
    parameters_.push_back({role::pitch, each, index, from});
  // The columns are set through the first pointer, so a later one must undo its write_only.
  for (column_use& use : bound_[index].uses) {
    if (!given.write_only && !use.reads() && records.columns.empty()) use.mode = access_mode::write;
  }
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
  const access_mode mode = mode_for(given, !target.read_only);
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
  const std::size_t index = add_uses(from, source, macro_layout(source, type), {use});
  parameters_.push_back({container_parameter::role::column, first, index, from, use});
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
  using role = container_parameter::role;
  const std::size_t index = add_uses(from, source, layout, uses);
  cl_uint next = first;
  parameters_.push_back({role::size, next++, index, from});
  if (seen.has_planes) parameters_.push_back({role::pitch, next++, index, from});
  for (const column_use& use : uses.span().first(seen.visible_columns)) {
    parameters_.push_back({role::column, next++, index, from, use});
  }
  return next - first;
}

std::size_t binder::add_uses(const origin& from, const container* source,
                             const device_layout& layout, const column_uses& uses) {
  const auto known = std::ranges::find(bound_, source, &bound_container::source);
  if (known == bound_.end() || source == nullptr) {
    bound_.push_back({from, source, &layout, uses});
    return bound_.size() - 1;
  }
  if (known->layout != &layout) {
    throw error(concat(
        label(known->from), " needs the same container in the layout ",
        in_quotes(known->layout->text), ", and this one needs it in ",
        known->layout->text == layout.text ? "that of another struct" : in_quotes(layout.text),
        "; a container has one layout at a time, so pass a copy"));
  }
  for (const column_use& use : uses) {
    const auto same = std::ranges::find(known->uses, use.column, &column_use::column);
    if (same == known->uses.end()) {
      known->uses.push_back(use);
    } else if (same->mode != use.mode) {
      same->mode = access_mode::write;
    }
  }
  return static_cast<std::size_t>(known - bound_.begin());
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

void binder::set_parameter(const container_parameter& each) {
  using role = container_parameter::role;
  const bound_container& owner = bound_[each.container];
  const std::size_t size = owner.size();
  if (!each.is_buffer()) {
    const std::size_t pitch = owner.access ? owner.access->columns().capacity : 0;
    const cl_ulong number = each.is == role::size ? size : pitch;
    return set(each.index, sizeof(number), &number);
  }
  cl_mem buffer = size > 0 ? owner.access->columns()[each.use.column] : nullptr;
  const bool is_restrict = each.is == role::column || each.from.target->is_restrict;
  set_buffer(each.index, {buffer, each.from, each.use.writes(), is_restrict, true});
  if (traced_.empty() || size == 0) return;
  traced_[each.index].column = {&owner.access->store().meter(),
                                owner.layout,
                                each.use.column,
                                size,
                                each.use.writes(),
                                !has_own_fields(*owner.layout, each.use.column)};
}

void binder::apply(const runtime_ptr& on) {
  const auto within = [this](const origin& from, auto work) {
    in_context([&] { return concat(label(), ", ", label(from)); }, work);
  };
  bool has_exposed_columns = false;
  for (bound_container& each : bound_) {
    if (each.source == nullptr) continue;
    within(each.from, [&] { each.access.emplace(*each.source, on, *each.layout, each.uses); });
    has_exposed_columns = has_exposed_columns || (each.size() > 0 && each.access->is_exposed());
  }
  for (const container_parameter& each : parameters_) {
    within(each.from, [&] { set_parameter(each); });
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
                           " share a buffer, which the kernel may write. One of them is restrict, "
                           "as every column is, so "
                           "bind it once, or pass a copy"));
      }
    }
  }
}

launch_outputs binder::outputs() const {
  launch_outputs result{.is_complete = is_complete_};
  for (const bound_buffer& each : buffers_) {
    if (each.writes && !each.is_column && is_plain_buffer(each.buffer)) {
      result.buffers.push_back(each.buffer);
    }
  }
  for (const bound_container& each : bound_) {
    if (each.size() == 0 || !each.uses.any_write()) continue;
    written_columns& written = result.containers.emplace_back(
        written_columns{label(each.from), each.access->columns(), each.size(), each.declared});
    for (const container_parameter& parameter : parameters_) {
      if (&bound_[parameter.container] != &each) continue;
      if (parameter.is_buffer()) written.parameters.emplace(parameter.use.column, parameter.index);
      if (parameter.is == container_parameter::role::pitch)
        written.pitches.push_back(parameter.index);
    }
    for (const column_use& use : each.uses) {
      if (written.parameters.contains(use.column)) written.uses.push_back(use);
    }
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
  for (const container_parameter& each : parameters_) {
    if (!each.is_buffer() || bound_[each.container].size() == 0) continue;
    column_store& store = bound_[each.container].access->store();
    store.holds().add(store.owner().stream(), {kernel_, each.index}, {&each.use, 1});
  }
}

void binder::commit(const event& launch) {
  for (bound_container& each : bound_) {
    if (each.access) each.access->commit(launch);
  }
}

}  // namespace clsoa::detail
