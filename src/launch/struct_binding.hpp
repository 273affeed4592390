#pragma once

// Giving the host's records to parameters that a plain kernel declares with its own structs.

#include "launch/signature.hpp"
#include "layout/struct_match.hpp"

#include <clsoa/detail/argument.hpp>

#include <cstddef>
#include <span>
#include <string>

namespace clsoa::detail {

/// Whether `given` goes to the parameter as structs, and so needs `match_for`.
bool binds_structs(const argument_slot& target, const argument& given);

/// The host's type of such an argument.
const schema& record_of(const argument& given);

/// Throws clsoa::error, showing both layouts, unless the record can stand for the slot's struct.
const struct_match& match_for(const argument_slot& target, const schema& host);

/// How a slot's records were matched, for `kernel::explain`.
std::string describe_match(const argument_slot& target, const struct_match& match);

/// The bytes of local memory that the argument asks for.
std::size_t local_bytes_for(const argument_slot& target, const argument& given);

/// Throws clsoa::error if `bytes` of local memory seem to have been counted in `host`'s records,
/// which are smaller than the slot's structs.
void check_local_bytes(const argument_slot& target, std::size_t bytes, const schema& host);

}  // namespace clsoa::detail
