// Assigns to default_queue(), and ends with work pending on the new default.

#include "expect.hpp"

#include <clsoa/clsoa.hpp>

namespace {

clsoa::soa_vector<int> global;  // NOLINT(cert-err58-cpp)

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  const clsoa::queue before = clsoa::default_queue();
  const clsoa::struct_of_arrays<int> earlier(1);
  const cl::Device device = before.device();
  const clsoa::queue chosen(cl::CommandQueue(cl::Context(device), device));
  clsoa::default_queue() = chosen;

  expect(before != chosen && earlier.get_queue() == before, "what had a queue keeps it");
  expect(clsoa::struct_of_arrays<int>().get_queue() == chosen, "new columns take the new default");
  expect(global.get_queue() == chosen, "a vector without a queue reports the new default");

  clsoa::soa_vector<int> mapped{4};
  expect(mapped.map()[0] == 4 && mapped.get_queue() == chosen, "a mapping takes the new default");

  global = {3, 1, 2};
  clsoa::sort(global);
  const clsoa::kernel triple =
      clsoa::build<>("kernel void triple(global int* v) { v[get_global_id(0)] *= 3; }")
          .kernel("triple");
  triple(global.size(), global);
  expect(global.get(0) == 3 && global.get(2) == 9, "algorithms and programs share the new default");

  clsoa::queue copy = clsoa::default_queue();
  copy = before;
  expect(clsoa::default_queue() == chosen, "assigning to a copy leaves the default alone");

  triple(global.size(), global);
}
