#include "schema/declared_members.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <set>

namespace clsoa::detail {
namespace {

struct declarations {
  std::mutex mutex;
  std::map<const schema*, std::set<const schema*>> of_record;
  std::map<const schema*, std::unique_ptr<schema>> merged;
};

declarations& known_declarations() {
  static auto& instance = *new declarations;  // It outlives global containers.
  return instance;
}

/// The outermost member that takes just these bytes of `declared`, or null.
const node* member_at(const node& declared, std::size_t offset, std::size_t size) {
  if (offset == 0 && declared.total_size == size) return &declared;
  for (const node& member : declared.members) {
    if (member.offset > offset || !member.dimensions.empty() || member.total_size < size) continue;
    if (const node* found = member_at(member, offset - member.offset, size)) return found;
  }
  const auto array = std::ranges::find_if(declared.members, [&](const node& member) {
    return member.offset == offset && member.total_size == size;
  });
  return array != declared.members.end() ? &*array : nullptr;
}

void fill_in(node& host, std::size_t offset, const node& declared) {
  const node* found =
      host.kind == shape_kind::bytes ? member_at(declared, offset, host.total_size) : nullptr;
  if (found != nullptr) {
    host.kind = found->kind;
    host.size = found->size;
    host.dimensions = found->dimensions;
    host.value = found->value;
    host.members = found->members;
    host.type_name.clear();
  } else if (host.dimensions.empty()) {
    for (node& member : host.members) fill_in(member, offset + member.offset, declared);
  }
}

}  // namespace

void note_declaration(const schema& host, const schema& declared) {
  if (std::ranges::none_of(host.fields, &field::is_bytes)) return;
  declarations& known = known_declarations();
  const std::scoped_lock lock(known.mutex);
  known.of_record[&host].insert(&declared);
}

const schema& with_declared_members(const schema& host) {
  declarations& known = known_declarations();
  const std::scoped_lock lock(known.mutex);
  const auto declared = known.of_record.find(&host);
  if (declared == known.of_record.end() || declared->second.size() != 1) return host;
  std::unique_ptr<schema>& merged = known.merged[&host];
  if (!merged) {
    node root = host.root;
    fill_in(root, 0, (*declared->second.begin())->root);
    merged = schema_from(std::move(root));
  }
  return *merged;
}

bool share_bytes(const field& a, const field& b) {
  const auto [ours, theirs] = std::ranges::mismatch(a.route, b.route);
  if (ours == a.route.end() || theirs == b.route.end()) return false;
  return (*ours)->offset < (*theirs)->offset + (*theirs)->total_size &&
         (*theirs)->offset < (*ours)->offset + (*ours)->total_size;
}

}  // namespace clsoa::detail
