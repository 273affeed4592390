#pragma once

// Drivers report the name of a parameter's type, but not what the name stands for.

#include "codegen/source_reader.hpp"
#include "launch/signature.hpp"
#include "runtime/runtime.hpp"

#include <memory>
#include <span>
#include <string>

namespace clsoa::detail {

/// A reader of the program that was built from `text` with exactly these options. It asks the
/// device of `owner`, which must outlive it.
std::unique_ptr<source_reader> make_reader(const runtime& owner, const std::string& text,
                                           const std::string& options);

/// Fills in what each typedef and struct among the kernel's slots stands for. `reader` is null if
/// the program has no source.
void resolve_types(source_reader* reader, const std::string& kernel,
                   std::span<argument_slot> slots);

}  // namespace clsoa::detail
