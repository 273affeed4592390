#pragma once

#include "layout/grouped_layout.hpp"
#include "observation.hpp"

#include <string>

namespace clsoa::profiler {

/// The record of a macro kernel, made again from a capture so that it can be laid out otherwise.
struct macro_record {
  described_record described;
  const schema* type = nullptr;  ///< Its traits are those that ran. Its host offsets are made up.

  /// `source` with this record's part of the prelude written for `layout`. Throws clsoa::error if
  /// the prelude is not the one that this release writes.
  [[nodiscard]] std::string source_for(std::string source, const device_layout& layout) const;
  /// The `record_traits` that select `layout`.
  [[nodiscard]] std::string traits(const device_layout& layout) const;
};

/// Equal records give one object, which lives until the process ends. It is null for a record
/// without described members. Throws clsoa::error if the description makes no sense.
const macro_record* macro_record_of(const record_layout& layout, const record_details& details);

}  // namespace clsoa::profiler
