#include "schema/schema.hpp"

#include "schema/text.hpp"
#include "system/process.hpp"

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

/// These bytes of each element of `at`.
field run_of_bytes(field at, byte_range bytes) {
  at.host_path =
      extend(at.host_path, concat("(bytes ", bytes.offset, " to ", bytes.offset + bytes.size, ")"));
  at.type = {scalar::u8, 1};
  at.size = bytes.size;
  at.host_offset += bytes.offset;
  at.hidden = at.is_bytes = true;
  return at;
}

/// Bytes that may hold a member become an array of words, which moves as any other array does.
field as_words(field bytes) {
  const std::size_t unit = bytes.size % 4 == 0 ? 4 : 1;
  bytes.type = {unit == 4 ? scalar::u32 : scalar::u8, 1};
  bytes.dimensions.push_back({bytes.size / unit, unit});
  bytes.elements *= bytes.size / unit;
  bytes.size = unit;
  bytes.is_bytes = false;
  return bytes;
}

void add_gaps(const node& record, const field& at, schema& type) {
  std::map<std::size_t, std::size_t> ends{{record.size, record.size}};
  for (const node& member : record.members) ends[member.offset] = member.offset + member.total_size;

  std::size_t covered = 0;
  for (const auto& [begin, end] : ends) {
    if (begin > covered) {
      const field gap = run_of_bytes(at, {covered, begin - covered});
      if (record.source->may_omit_members) {
        type.fields.push_back(as_words(gap));
      } else {
        type.padding.push_back(gap);
      }
    }
    covered = std::max(covered, end);
  }
}

void add_spares(const node& vector, const field& at, schema& type) {
  for (const spare_bytes& each : vector.spares) {
    field outer = at;
    for (std::size_t depth = vector.dimensions.size(); depth > each.depth; --depth) {
      outer.elements /= outer.dimensions.back().extent;
      outer.dimensions.pop_back();
    }
    if (each.is_padding) {
      type.padding.push_back(run_of_bytes(outer, each.range));
    } else {
      type.fields.emplace_back(as_words(run_of_bytes(outer, each.range))).beyond_lanes = true;
    }
  }
}

void add_fields(const node& member, const field& at, schema& type) {
  if (member.kind == shape_kind::value) {
    field& leaf = type.fields.emplace_back(at);
    leaf.type = member.value;
    leaf.size = data_size(member.value);
    add_spares(member, at, type);
  } else if (member.kind == shape_kind::bytes) {
    type.fields.push_back(run_of_bytes(at, {0, member.size}));
    if (!at.host_path.empty()) type.fields.back().host_path = at.host_path;
    add_spares(member, at, type);
  } else if (member.kind == shape_kind::record) {
    for (const node& inner : member.members) add_fields(inner, descend(at, inner), type);
    add_gaps(member, at, type);
  }
}

/// `[[no_unique_address]]` lets a member lie in the padding at the end of another.
void drop_used_padding(schema& type) {
  std::erase_if(type.padding, [&](const field& gap) {
    return std::ranges::any_of(type.fields, [&](const field& leaf) {
      return leaf.host_offset >= gap.host_offset && leaf.host_offset < gap.host_offset + gap.size;
    });
  });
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

/// The field for a member that lies within a run of bytes, or null if it does not.
const field* field_within_bytes(const schema& type, byte_range member) {
  const auto around = std::ranges::find_if(type.fields, [&](const field& leaf) {
    return leaf.is_bytes && leaf.host_offset <= member.offset &&
           member.offset + member.size <= leaf.host_offset + leaf.size;
  });
  if (around == type.fields.end()) return nullptr;
  field inner = run_of_bytes(*around, {member.offset - around->host_offset, member.size});
  if (around->route.empty()) inner.host_path = inner.host_path.substr(around->host_path.size() + 1);
  if (member.type.lanes > 0) {
    inner.type = member.type;
    inner.size = data_size(member.type);
    inner.hidden = inner.is_bytes = false;
  }
  static auto& mutex = *new std::mutex;
  static auto& known = *new std::map<std::pair<const schema*, std::string>, field>;
  const std::string key = concat(inner.host_path, static_cast<int>(inner.type.kind), inner.hidden);
  const std::scoped_lock lock(mutex);
  return &known.try_emplace({&type, key}, std::move(inner)).first->second;
}

bool lies_in(const field& leaf, byte_range member) {
  const bool is_words = leaf.hidden && !leaf.is_bytes;
  const std::size_t size = leaf.size * (is_words ? leaf.dimensions.back().extent : 1);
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
  if (!entry) entry = schema_from(make_node(type));
  return *entry;
}

}  // namespace

std::unique_ptr<schema> schema_from(node root) {
  auto result = std::make_unique<schema>();
  result->root = std::move(root);
  add_fields(result->root, {}, *result);
  std::stable_partition(result->fields.begin(), result->fields.end(),
                        [](const field& leaf) { return !leaf.hidden; });
  drop_used_padding(*result);
  result->whole = run_of_bytes({}, {0, result->root.size});
  add_handles(result->root, 0, "", 0, result->handles);
  return result;
}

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
  if (is_value() || (leaf.is_bytes && leaf.size == record_size())) return display_name();
  return concat(display_name(), "::", leaf.host_path);
}

std::vector<const field*> schema::fields_in(byte_range member) const {
  std::vector<const field*> result;
  for (const field& leaf : fields) {
    if (lies_in(leaf, member)) result.push_back(&leaf);
  }
  if (const field* inner = result.empty() ? field_within_bytes(*this, member) : nullptr) {
    return {inner};
  }
  const auto is_member = [](const field* leaf) { return !leaf->hidden || leaf->is_bytes; };
  if (std::ranges::none_of(result, is_member)) refuse_member(*this, member);
  return result;
}

// Launches call this, so it does not allocate.
const field& schema::field_at(byte_range member) const {
  const auto inside = [member](const field& leaf) { return !leaf.hidden && lies_in(leaf, member); };
  const auto found = std::find_if(fields.begin(), fields.end(), inside);
  if (found == fields.end()) {
    const field* inner = field_within_bytes(*this, member);
    if (inner == nullptr) refuse_member(*this, member);
    if (!inner->is_bytes) return *inner;
    throw error(concat(display_name(*inner),
                       " is not a scalar or vector; name one within it, as in "
                       "(&Ray::origin, &Vec::x)"));
  }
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
