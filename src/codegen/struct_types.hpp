#pragma once

#include "schema/node.hpp"

#include <map>
#include <string>

namespace clsoa::detail {

/// The struct definitions of one prelude, each written once and after those it uses.
class struct_types {
 public:
  /// The source will define this record and those within it, so the prelude must not use their
  /// names.
  void leave_to_source(const node& record);

  /// Keeps the name for this record, whatever nested type shares it.
  void claim(const node& record);

  /// Defines the record if need be, and returns how to spell its type.
  std::string spell(const node& record);

  /// The definitions made since the last call.
  std::string take_definitions();

 private:
  std::string member_type(const node& member);

  struct entry {
    std::string signature;  ///< Empty if the source defines the type.
    bool defined = false;
  };
  std::map<std::string, entry> names_;
  std::string definitions_;
};

}  // namespace clsoa::detail
