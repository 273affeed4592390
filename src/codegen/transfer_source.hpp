#pragma once

#include "schema/schema.hpp"

#include <cstddef>
#include <span>
#include <string>

namespace clsoa::detail {

/// How many records a work-group of the split and join kernels handles.
std::size_t tile_records(const schema& record, std::size_t local_memory);

/// The kernels `split` and `join` for these columns. Unless `keep_others`, `join` zeroes the rest
/// of each record.
std::string transfer_source(const schema& record, std::span<const std::size_t> columns,
                            std::size_t local_memory, bool keep_others);

}  // namespace clsoa::detail
