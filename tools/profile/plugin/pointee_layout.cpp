#include "plugin/kernel_code.hpp"
#include "schema/text.hpp"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

#include <algorithm>
#include <string>

namespace clsoa::profiler {
namespace {

/// Without typedefs and qualifiers. `name` receives the outermost name on the way.
const llvm::DIType* underlying(const llvm::DIType* type, std::string* name = nullptr) {
  for (; type != nullptr; type = llvm::cast<llvm::DIDerivedType>(type)->getBaseType()) {
    if (name != nullptr && name->empty()) *name = type->getName();
    if (!llvm::isa<llvm::DIDerivedType>(type) || type->getTag() == llvm::dwarf::DW_TAG_pointer_type)
      break;
  }
  return type;
}

std::size_t size_of(const llvm::DIType* type) {
  type = underlying(type);
  return type != nullptr ? type->getSizeInBits() / 8 : 0;
}

const llvm::DICompositeType* as(llvm::dwarf::Tag tag, const llvm::DIType* type) {
  const auto* composite = llvm::dyn_cast_or_null<llvm::DICompositeType>(underlying(type));
  return composite != nullptr && composite->getTag() == tag ? composite : nullptr;
}

std::size_t element_count(const llvm::DICompositeType& array) {
  std::size_t count = 1;
  for (const llvm::DINode* each : array.getElements()) {
    const auto* extent =
        llvm::cast<llvm::DISubrange>(each)->getCount().dyn_cast<llvm::ConstantInt*>();
    count *= extent != nullptr && !extent->isNegative() ? extent->getZExtValue() : 0;
  }
  return count;
}

/// An anonymous union goes by the name of its first member.
std::string first_name_in(const llvm::DIDerivedType& member) {
  const auto* inner =
      llvm::dyn_cast_or_null<llvm::DICompositeType>(underlying(member.getBaseType()));
  if (!member.getName().empty() || inner == nullptr) return member.getName().str();
  for (const llvm::DINode* each : inner->getElements()) {
    if (const auto* first = llvm::dyn_cast<llvm::DIDerivedType>(each)) return first_name_in(*first);
  }
  return {};
}

class flattener {
 public:
  explicit flattener(record_layout& into) : layout_(into) {}

  /// False if the type is too intricate to be worth describing.
  bool add(const llvm::DIType* type, const std::string& path, std::size_t offset,
           std::size_t count = 1) {
    const std::size_t size = size_of(type);
    if (size == 0 || count == 0) return true;
    const auto* array = as(llvm::dwarf::DW_TAG_array_type, type);
    if (array != nullptr && !array->isVector()) {
      return add(array->getBaseType(), path, offset, count * element_count(*array));
    }
    if (const auto* record = as(llvm::dwarf::DW_TAG_structure_type, type)) {
      for (std::size_t k = 0; k < count; ++k) {
        if (!add_members(*record, path, offset + k * size)) return false;
      }
      return true;
    }
    // A layout cannot name a union, so advice must leave its member alone.
    if (as(llvm::dwarf::DW_TAG_union_type, type) != nullptr)
      layout_.direct_members.back().name.clear();
    auto leaf = std::ranges::find(layout_.fields, path, &field_layout::path);
    if (leaf == layout_.fields.end()) {
      const std::size_t lane_size = array != nullptr ? size_of(array->getBaseType()) : size;
      leaf = layout_.fields.insert(leaf, {path, layout_.direct_members.size() - 1, lane_size,
                                          array != nullptr ? element_count(*array) : 1, 0, false});
    }
    std::vector<field_run>& runs = layout_.columns[0].runs;
    runs.push_back({static_cast<std::size_t>(leaf - layout_.fields.begin()), offset, leaf->elements,
                    count, size});
    leaf->elements += count;
    return runs.size() <= 4096;
  }

 private:
  bool add_members(const llvm::DICompositeType& record, const std::string& path,
                   std::size_t offset) {
    for (const llvm::DINode* each : record.getElements()) {
      const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(each);
      if (member == nullptr) continue;
      const std::size_t start = offset + member->getOffsetInBits() / 8;
      const auto* nested = as(llvm::dwarf::DW_TAG_structure_type, member->getBaseType());
      if (nested != nullptr && member->getName().empty()) {
        if (!add_members(*nested, path, start)) return false;
        continue;
      }
      const std::string name = first_name_in(*member);
      if (path.empty()) layout_.direct_members.push_back({name, false});
      if (!add(member->getBaseType(), path.empty() ? name : concat(path, '.', name), start))
        return false;
    }
    return true;
  }

  record_layout& layout_;
};

}  // namespace

record_layout pointee_layout(const llvm::Function& kernel, unsigned index) {
  if (kernel.getSubprogram() == nullptr) return {};
  // The first of these is the result's.
  const llvm::DITypeRefArray types = kernel.getSubprogram()->getType()->getTypeArray();
  const auto* pointer =
      index + 1 < types.size()
          ? llvm::dyn_cast_or_null<llvm::DIDerivedType>(underlying(types[index + 1]))
          : nullptr;
  if (pointer == nullptr || size_of(pointer->getBaseType()) == 0) return {};

  const llvm::DIType* pointee = pointer->getBaseType();
  record_layout layout;
  layout.columns.push_back({size_of(pointee), 1, {}});
  if (as(llvm::dwarf::DW_TAG_structure_type, pointee) != nullptr) {
    underlying(pointee, &layout.name);
  } else {
    layout.direct_members.emplace_back();
  }
  return flattener(layout).add(pointee, "", 0) ? layout : record_layout{};
}

}  // namespace clsoa::profiler
