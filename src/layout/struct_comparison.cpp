#include "layout/struct_comparison.hpp"

#include "schema/text.hpp"

#include <algorithm>
#include <numeric>

namespace clsoa::detail {
namespace {

/// A member, or an element of one, at some place in its record.
struct object {
  const node* member = nullptr;
  std::size_t offset = 0;
  std::size_t depth = 0;  ///< How many subscripts have been applied.

  [[nodiscard]] bool is_array() const { return depth < member->dimensions.size(); }
  [[nodiscard]] bool is(shape_kind kind) const { return !is_array() && member->kind == kind; }
  [[nodiscard]] const dimension& outermost() const { return member->dimensions[depth]; }
  [[nodiscard]] std::size_t size() const {
    return is_array() ? outermost().extent * outermost().stride : member->size;
  }
  [[nodiscard]] object element(std::size_t index) const {
    return {member, offset + index * outermost().stride, depth + 1};
  }
  [[nodiscard]] object inner(const node& part) const { return {&part, offset + part.offset}; }
};

struct scalar_place {
  std::size_t offset = 0;
  scalar kind{};
};

/// Returns false if some of the object's bytes have no type.
bool add_scalars(const object& at, std::vector<scalar_place>& found) {
  bool is_typed = !at.is(shape_kind::bytes);
  if (at.is_array()) {
    for (std::size_t index = 0; index < at.outermost().extent; ++index) {
      is_typed = add_scalars(at.element(index), found) && is_typed;
    }
  } else if (at.is(shape_kind::value)) {
    const auto [kind, lanes] = at.member->value;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      found.push_back({at.offset + lane * size_of(kind), kind});
    }
  } else {
    for (const node& part : at.member->members) {
      is_typed = add_scalars(at.inner(part), found) && is_typed;
    }
  }
  return is_typed;
}

/// Programs mix integers of one size freely, and keep a half in a ushort.
bool is_same_kind(scalar a, scalar b) {
  const auto is_real = [](scalar kind) { return kind == scalar::f32 || kind == scalar::f64; };
  return size_of(a) == size_of(b) && is_real(a) == is_real(b);
}

const node* namesake(const node& host, const node& declared) {
  const auto found = std::ranges::find_if(host.members, [&](const node& each) {
    return each.host_name == declared.name || each.name == declared.name;
  });
  return found != host.members.end() ? &*found : nullptr;
}

bool have_same_extent(const object& a, const object& b) {
  return a.is_array() && b.is_array() && a.outermost().extent == b.outermost().extent;
}

std::string path_to(const std::string& outer, const node& member) {
  return concat(outer, outer.empty() ? "" : ".", member.host_name);
}

/// Empty if every name that the two share lies at one offset.
std::string moved_name(const object& host, const object& declared, const std::string& path) {
  if (host.offset != declared.offset) {
    return concat(path, " is at byte ", host.offset, " on the host and at byte ", declared.offset,
                  " in the kernel");
  }
  // The last element shows a difference in the stride too.
  if (have_same_extent(host, declared)) {
    const std::size_t last = host.outermost().extent - 1;
    return moved_name(host.element(last), declared.element(last), concat(path, '[', last, ']'));
  }
  if (!host.is(shape_kind::record) || !declared.is(shape_kind::record)) return {};
  for (const node& theirs : declared.member->members) {
    const node* const ours = namesake(*host.member, theirs);
    if (ours == nullptr) continue;
    std::string found = moved_name(host.inner(*ours), declared.inner(theirs), path_to(path, *ours));
    if (!found.empty()) return found;
  }
  return {};
}

/// For each byte, the scalar that it is a part of.
std::vector<std::optional<scalar_place>> scalars_by_byte(const schema& type) {
  std::vector<scalar_place> scalars;
  add_scalars({&type.root}, scalars);
  std::vector<std::optional<scalar_place>> result(type.record_size());
  for (const scalar_place& each : scalars) {
    std::fill_n(&result[each.offset], size_of(each.kind), each);
  }
  return result;
}

class name_matcher {
 public:
  explicit name_matcher(std::size_t host_size) { result.offsets.resize(host_size); }

  void match(const object& host, const object& declared, const std::string& path) {
    if (have_same_extent(host, declared)) {
      for (std::size_t index = 0; index < host.outermost().extent; ++index) {
        match(host.element(index), declared.element(index), path);
      }
    } else if (host.is(shape_kind::record) && declared.is(shape_kind::record)) {
      match_members(host, declared, path);
    } else if (!match_values(host, declared) && result.conflict.empty()) {
      result.conflict = path.empty() ? "they have no members in common"
                                     : concat(path, " has another type in the kernel");
    }
  }

  name_comparison result;

 private:
  void match_members(const object& host, const object& declared, const std::string& path) {
    std::vector<const node*> shared;
    for (const node& theirs : declared.member->members) {
      const node* const ours = namesake(*host.member, theirs);
      if (ours == nullptr) {
        note_lone("the kernel", path_to(path, theirs));
        continue;
      }
      shared.push_back(ours);
      match(host.inner(*ours), declared.inner(theirs), path_to(path, *ours));
    }
    for (const node& ours : host.member->members) {
      if (std::ranges::count(shared, &ours) == 0) note_lone("the host", path_to(path, ours));
    }
  }

  void note_lone(std::string_view side, const std::string& path) {
    if (result.lone_member.empty()) result.lone_member = concat("only ", side, " has ", path);
  }

  /// A vector, an array and a struct of the same scalars all match.
  bool match_values(const object& host, const object& declared) {
    const value_type vector = declared.member->value;
    const bool has_spare_lane = declared.is(shape_kind::value) && vector.lanes == 3;
    std::vector<scalar_place> ours;
    std::vector<scalar_place> theirs;
    if (!add_scalars(host, ours) || !add_scalars(declared, theirs)) {
      const bool fits =
          host.size() == declared.size() || (has_spare_lane && host.size() == data_size(vector));
      if (fits) link(host.offset, declared.offset, host.size());
      return fits;
    }
    if (has_spare_lane && ours.size() == 4) {
      theirs.push_back({declared.offset + data_size(vector), vector.kind});
    }
    if (!std::ranges::equal(ours, theirs, is_same_kind, &scalar_place::kind, &scalar_place::kind)) {
      return false;
    }
    for (std::size_t index = 0; index < ours.size(); ++index) {
      link(ours[index].offset, theirs[index].offset, size_of(ours[index].kind));
    }
    return true;
  }

  void link(std::size_t host_offset, std::size_t declared_offset, std::size_t size) {
    std::optional<std::size_t>* const first = &result.offsets[host_offset];
    std::iota(first, first + size, declared_offset);
  }
};

}  // namespace

byte_comparison compare_bytes(const schema& host, const schema& declared) {
  if (host.record_size() != declared.record_size()) return {"their sizes differ"};
  const auto ours = scalars_by_byte(host);
  const auto theirs = scalars_by_byte(declared);
  bool reads_padding = false;
  for (std::size_t at = 0; at < ours.size(); ++at) {
    const std::optional<scalar_place>& a = ours[at];
    const std::optional<scalar_place>& b = theirs[at];
    reads_padding = reads_padding || (b && !a);
    if (!a || !b || (a->offset == b->offset && is_same_kind(a->kind, b->kind))) continue;
    return {concat("byte ", at, " is in a value of ", device_name({a->kind, 1}),
                   " on the host and in one of ", device_name({b->kind, 1}), " in the kernel")};
  }
  return {moved_name({&host.root}, {&declared.root}, ""), !reads_padding};
}

name_comparison compare_names(const schema& host, const schema& declared) {
  name_matcher matcher(host.record_size());
  matcher.match({&host.root}, {&declared.root}, "");
  return std::move(matcher.result);
}

}  // namespace clsoa::detail
