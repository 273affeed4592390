// Built with another std::string than the library's, so it must not link.

#include <clsoa/queue.hpp>

int main() {  // NOLINT(bugprone-exception-escape)
  return clsoa::default_queue().device_name().empty() ? 1 : 0;
}
