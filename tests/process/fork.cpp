// Forks while global objects hold threads, a mapping, pinned memory and an unfinished transfer.

#include "expect.hpp"

#include <clsoa/clsoa.hpp>
#include <clsoa/profile.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <string_view>
#include <vector>

namespace {

struct Pair {
  int first, second;
};

constexpr std::size_t count = 600'000;  // Enough for the thread pool.
const char* const source = "kernel void negate(global int* v) { v[get_global_id(0)] *= -1; }";

clsoa::queue new_queue() {
  const clsoa::queue& usual = clsoa::default_queue();
  return clsoa::queue(cl::CommandQueue(usual.context(), usual.device()));
}

// NOLINTBEGIN(bugprone-exception-escape,cert-err58-cpp)
const clsoa::queue own = new_queue();
std::vector<Pair> pairs(count, {1, 2});
const clsoa::pinned pin(own, pairs);
clsoa::struct_of_arrays<Pair> columns(own, count);
clsoa::struct_of_arrays<int> mapped(own, 4, 7);
const clsoa::mapped_column<int> mapping = mapped.map();
const clsoa::kernel negate = clsoa::build<>(source).kernel("negate");
clsoa::soa_vector<int> read_back{1, 2};
clsoa::soa_vector<int> on_device{3, 4};
// NOLINTEND(bugprone-exception-escape,cert-err58-cpp)

void expect_refusal(auto action, const char* claim) {
  try {
    action();
  } catch (const clsoa::error& refusal) {
    return expect(std::string_view(refusal.what()).find("forked") != std::string_view::npos, claim);
  }
  expect(false, claim);
}

void as_child() {
  expect(read_back[1] == -2, "a child reads the records that the host had");
  expect_refusal([] { negate(2, read_back); }, "a launch is refused");
  expect_refusal([] { (void)on_device[0]; }, "a readback is refused");
  expect_refusal([] { columns.download(pairs); }, "a transfer is refused");
  expect_refusal([] { columns.upload_async(pairs); }, "an asynchronous transfer is refused");
  expect_refusal([] { clsoa::sort(on_device); }, "an algorithm is refused");
  expect_refusal([] { own.finish(); }, "waiting is refused");
  expect_refusal([] { clsoa::struct_of_arrays<int> fresh(1); }, "new columns are refused");
  expect(clsoa::profile().kernels.empty(), "the parent's profile is not the child's");
}

void expect_child_to_exit(const char* claim) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);  // A child that hangs must not outlive the test.
    as_child();
    std::exit(EXIT_SUCCESS);
  }
  int status = -1;
  expect(waitpid(child, &status, 0) == child && status == 0, claim);
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  negate(2, read_back);
  negate(2, on_device);
  expect(read_back[1] == -2, "the parent reads back");
  columns.upload(pairs);
  columns.download_async(pairs).wait();
  own.finish();
  clsoa::default_queue().finish();
  expect_child_to_exit("a child exits while clsoa's threads are idle");

  cl::UserEvent gate(own.context());
  own.wait_for(gate);
  pairs.back().second = 5;
  columns.upload_async(pairs);
  expect_child_to_exit("a child exits while a transfer is waiting");
  gate.setStatus(CL_COMPLETE);

  Pair last{};
  columns.download({&last, 1}, count - 1);
  expect(last.second == 5 && on_device[1] == -4, "the parent goes on unharmed");
}
