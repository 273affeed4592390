#include "runtime/trace.hpp"

namespace clsoa::detail {

tracer* process_tracer() { return nullptr; }

}  // namespace clsoa::detail
