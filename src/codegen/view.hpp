#pragma once

#include "codegen/syntax.hpp"
#include "schema/schema.hpp"

#include <string>

namespace clsoa::detail {

/// A record's two view types, their functions, and the macros behind SOA_PARAMS and SOA_VIEW.
std::string view_source(const schema& record);

/// The functions that load and store whole records, which need the record's struct type as well.
std::string record_functions(const schema& record, spelling names);

}  // namespace clsoa::detail
