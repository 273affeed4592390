#include "schema/schema.hpp"

#include "schema/keep_loaded.hpp"
#include "schema/layout.hpp"
#include "schema/text.hpp"

#include <clsoa/error.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

namespace clsoa::detail {
namespace {

const schema& cached_schema(const shape& type);

std::string extend(const std::string& path, const std::string& name) {
  return path.empty() ? name : concat(path, '.', name);
}

field descend(field outer, const node& member) {
  outer.path = extend(outer.path, member.name);
  outer.host_path = extend(outer.host_path, member.host_name);
  outer.route.push_back(&member);
  outer.host_offset += member.offset;
  for (const dimension& each : member.dimensions) {
    outer.dimensions.push_back(each);
    outer.elements *= each.extent;
  }
  return outer;
}

/// Hides these bytes of each element of `at`.
field hidden_field(field at, byte_range bytes) {
  const std::size_t unit = bytes.size % 4 == 0 ? 4 : 1;
  at.host_path =
      extend(at.host_path, concat("(bytes ", bytes.offset, " to ", bytes.offset + bytes.size, ")"));
  at.type = {unit == 4 ? scalar::u32 : scalar::u8, 1};
  at.host_offset += bytes.offset;
  at.dimensions.push_back({bytes.size / unit, unit});
  at.elements *= at.dimensions.back().extent;
  at.hidden = true;
  return at;
}

void add_gaps(const node& record, const field& at, std::vector<field>& fields) {
  std::map<std::size_t, std::size_t> ends{{record.size, record.size}};
  for (const node& member : record.members) ends[member.offset] = member.offset + member.total_size;

  std::size_t covered = 0;
  for (const auto& [begin, end] : ends) {
    if (begin > covered) fields.push_back(hidden_field(at, {covered, begin - covered}));
    covered = end;
  }
}

void add_spares(const node& vector, const field& at, std::vector<field>& fields) {
  for (const spare_bytes& each : vector.spares) {
    field outer = at;
    for (std::size_t depth = vector.dimensions.size(); depth > each.depth; --depth) {
      outer.elements /= outer.dimensions.back().extent;
      outer.dimensions.pop_back();
    }
    fields.emplace_back(hidden_field(outer, each.range)).beyond_lanes = true;
  }
}

void add_fields(const node& type, const field& at, std::vector<field>& fields) {
  if (type.kind == shape_kind::value) {
    field& leaf = fields.emplace_back(at);
    leaf.type = type.value;
    leaf.packed = type.packed;
    add_spares(type, at, fields);
  } else if (type.kind == shape_kind::record) {
    for (const node& member : type.members) add_fields(member, descend(at, member), fields);
    if (type.source->may_omit_members) add_gaps(type, at, fields);
  }
}

void add_handles(const node& type, std::size_t depth, const std::string& path, std::size_t offset,
                 std::vector<block_handle>& handles) {
  if (!holds_handles(type)) return;
  if (depth < type.dimensions.size()) {
    const auto [extent, stride] = type.dimensions[depth];
    for (std::size_t k = 0; k < extent; ++k) {
      add_handles(type, depth + 1, concat(path, '[', k, ']'), offset + k * stride, handles);
    }
  } else if (type.kind == shape_kind::record) {
    for (const node& member : type.members) {
      add_handles(member, 0, extend(path, member.name), offset + member.offset, handles);
    }
  } else {
    const bool is_buffer = type.kind == shape_kind::buffer;
    handles.push_back(
        {path, offset, &type, is_buffer ? nullptr : &cached_schema(*type.source->element)});
  }
}

std::string describe_device_layout(const schema& type) {
  std::string text;
  for (const field& leaf : type.fields) {
    if (leaf.hidden) continue;
    text +=
        concat(leaf.path, ' ', device_name(leaf.type), ' ', leaf.column, ' ', leaf.column_offset,
               ' ', type.columns[leaf.column].stride, ' ', leaf.element_size());
    for (const dimension& each : leaf.dimensions) text += concat('[', each.extent, ']');
    text += ';';
  }
  for (const block_handle& each : type.handles) {
    text +=
        concat(each.path, each.member->source->read_only ? " const " : " ",
               each.records != nullptr ? each.records->root.type_name + each.records->fingerprint
                                       : device_name(each.member->value),
               ';');
  }
  return text;
}

std::unique_ptr<schema> build_schema(const shape& type) {
  auto result = std::make_unique<schema>();
  result->root = make_node(type);
  add_fields(result->root, {}, result->fields);
  std::stable_partition(result->fields.begin(), result->fields.end(),
                        [](const field& leaf) { return !leaf.hidden; });
  add_handles(result->root, 0, "", 0, result->handles);
  assign_columns(*result);
  // Every spelling of a vector must give a kernel the same parameters.
  result->has_planes = std::ranges::any_of(result->fields, [&](const field& leaf) {
    return !leaf.beyond_lanes && result->columns[leaf.column].planes > 1;
  });
  result->fingerprint = digest(describe_device_layout(*result));
  return result;
}

bool lies_in(const field& leaf, byte_range member) {
  const std::size_t size = data_size(leaf.type) * (leaf.hidden ? leaf.dimensions.back().extent : 1);
  return leaf.host_offset >= member.offset &&
         leaf.host_offset + size <= member.offset + member.size;
}

[[noreturn]] void refuse_member(const schema& type, byte_range member) {
  throw error(concat("the member at byte ", member.offset, " of ", type.display_name(),
                     " is not a field: it is one lane of a vector, or BOOST_HANA_ADAPT_STRUCT "
                     "does not list it"));
}

const schema& cached_schema(const shape& type) {
  // Leaked, since containers with static storage duration may outlive any static of ours.
  static auto& mutex = *new std::recursive_mutex;
  static auto& known = *new std::map<const shape*, std::unique_ptr<schema>>;
  const std::scoped_lock lock(mutex);
  std::unique_ptr<schema>& entry = known[&type];
  if (!entry) entry = build_schema(type);
  return *entry;
}

}  // namespace

const schema& make_schema(const shape& type) {
  keep_loaded(&type);  // The schema points into the shape, and is found again by its address.
  return cached_schema(type);
}

std::size_t field::host_offset_of(std::size_t k) const {
  std::size_t offset = host_offset;
  for (auto each = dimensions.rbegin(); each != dimensions.rend(); ++each) {
    offset += k % each->extent * each->stride;
    k /= each->extent;
  }
  return offset;
}

std::string schema::display_name() const {
  return is_value() ? device_name(root.value) : std::string(root.source->cpp_name);
}

std::string schema::display_name(const field& leaf) const {
  return is_value() ? display_name() : concat(display_name(), "::", leaf.host_path);
}

std::vector<std::size_t> schema::fields_in(byte_range member) const {
  std::vector<std::size_t> result;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    if (lies_in(fields[index], member)) result.push_back(index);
  }
  if (result.empty() || fields[result.front()].hidden) refuse_member(*this, member);
  return result;
}

// Launches call this, so it does not allocate.
const field& schema::field_at(byte_range member) const {
  const auto inside = [member](const field& leaf) { return !leaf.hidden && lies_in(leaf, member); };
  const auto found = std::find_if(fields.begin(), fields.end(), inside);
  if (found == fields.end()) refuse_member(*this, member);
  if (const auto other = std::find_if(found + 1, fields.end(), inside); other != fields.end()) {
    throw error(concat(display_name(*found), " and ", display_name(*other),
                       " are separate fields; name one, as in (&Ray::origin, &Vec::x)"));
  }
  return *found;
}

std::string digest(std::string_view text) {
  std::uint32_t hash = 2166136261U;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  std::string result;
  for (int shift = 28; shift >= 0; shift -= 4) result += "0123456789abcdef"[(hash >> shift) & 15U];
  return result;
}

}  // namespace clsoa::detail
