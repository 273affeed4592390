#pragma once

// All of clsoa, but for the optional <clsoa/eigen.hpp>, <clsoa/glm.hpp> and <clsoa/mpi.hpp>.

#include <clsoa/algorithm.hpp>
#include <clsoa/binding.hpp>
#include <clsoa/buffer.hpp>
#include <clsoa/error.hpp>
#include <clsoa/expression.hpp>
#include <clsoa/field_ref.hpp>
#include <clsoa/grid.hpp>
#include <clsoa/half.hpp>
#include <clsoa/kernel.hpp>
#include <clsoa/local.hpp>
#include <clsoa/mapped_column.hpp>
#include <clsoa/path.hpp>
#include <clsoa/pinned.hpp>
#include <clsoa/prelude.hpp>
#include <clsoa/profile.hpp>
#include <clsoa/program.hpp>
#include <clsoa/queue.hpp>
#include <clsoa/record_traits.hpp>
#include <clsoa/soa_vector.hpp>
#include <clsoa/sort_order.hpp>
#include <clsoa/struct_of_arrays.hpp>
#include <clsoa/transfer_counts.hpp>
#include <clsoa/vec.hpp>
#include <clsoa/vector_traits.hpp>
#include <clsoa/version.hpp>
