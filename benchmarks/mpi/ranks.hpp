#pragma once

// Two ranks run every benchmark on the default device, and rank 0 prints the table.

#include "../harness.hpp"

#include <functional>

namespace bench {

int rank();

/// Both ranks start `work` together. The time is that of the slower one, with what it enqueued.
double time_on_both(const std::function<void()>& work);

/// Ends both ranks if `work` throws on one, since the other would wait for ever.
void or_abort(const std::function<void()>& work);

/// Rank 1 sleeps meanwhile, so that it takes no core from a CPU device.
void on_first_rank(const std::function<void()>& work);

}  // namespace bench
