// The process's one tracer, which feeds whatever the environment has asked for.

#include "profile/chrome_trace.hpp"
#include "profile/hook_capture.hpp"
#include "profile/kernel_totals.hpp"
#include "profile/launch_facts.hpp"
#include "profile/transfer_totals.hpp"
#include "runtime/process_exit.hpp"
#include "runtime/trace.hpp"
#include "schema/schema.hpp"
#include "system/process.hpp"

#include <clsoa/detail/queue_core.hpp>
#include <clsoa/profile.hpp>

#include <cstdio>
#include <mutex>

namespace clsoa::detail {
namespace {

using std::chrono::nanoseconds;
using std::chrono::steady_clock;

/// Lets a transfer leave out the building of its kernel.
thread_local nanoseconds time_compiling{};

std::string this_thread_track() { return concat("thread ", thread_id()); }

struct settings {
  bool prints = environment_flag("CLSOA_PROFILE");
  std::string trace = with_process_id(environment("CLSOA_TRACE"));
  std::string capture = with_process_id(environment(capture_variable));

  [[nodiscard]] bool measures() const { return prints || !trace.empty(); }
};

class session final : public tracer {
 public:
  explicit session(const settings& asked)
      : asked_(asked),
        timeline_(asked.trace),
        capture_(asked.capture),
        kernels_([this](const chrome_trace::slice& each) { draw(each); }) {}

  void built(cl_program program, const std::string& source, const std::string& options,
             nanoseconds took) override {
    time_compiling += took;
    const std::scoped_lock lock(mutex_);
    draw({this_thread_track(), "build", "build", steady_clock::now() - took, took, source.size()});
    capture_.built(program, source, options);
  }

  void translated(const traced_translation& what) override {
    const std::scoped_lock lock(mutex_);
    capture_.translated(what);
  }

  event launch(const traced_launch& what) override {
    const std::scoped_lock lock(mutex_);
    return capture_.launch(what, [&] {
      if (!asked_.measures()) return what.run_on(what.stream);
      transfers_.bound(what);
      return kernels_.launch(what);
    });
  }

  void handed_over(cl_kernel kernel, std::string_view name,
                   std::span<const traced_parameter> parameters) override {
    const std::scoped_lock lock(mutex_);
    capture_.handed_over(kernel, name, parameters);
  }

  [[nodiscard]] bool times_transfers() const override { return asked_.measures(); }

  std::size_t transfer(const traced_transfer& what,
                       const std::function<std::size_t()>& perform) override {
    if (!asked_.measures()) return perform();
    // A mapping's bytes move whenever the driver likes, so it has no time.
    const bool timed = what.cause != transfer_cause::mapping;
    if (timed) what.way == direction::download ? what.stream.finish() : await_briefly(what.stream);
    const nanoseconds compiled_before = time_compiling;
    const steady_clock::time_point start = steady_clock::now();
    const std::size_t bytes = perform();
    if (timed && what.way == direction::upload) await_briefly(what.stream);
    const nanoseconds took = timed ? steady_clock::now() - start : nanoseconds();

    const std::scoped_lock lock(mutex_);
    transfers_.moved(
        what, bytes,
        std::chrono::duration<double>(took - (time_compiling - compiled_before)).count());
    draw({this_thread_track(), what.way == direction::upload ? "upload" : "download",
          concat(what.layout.type->display_name(), ": ", cause_in_words(what.way, what.cause)),
          start, took, bytes});
    return bytes;
  }

  void filled(const traced_transfer& what) override {
    if (!asked_.measures()) return;
    const std::scoped_lock lock(mutex_);
    transfers_.filled(what);
  }

  void converted(const void* container, const device_layout& from, const device_layout& to,
                 std::size_t records) override {
    if (!asked_.measures() || records == 0) return;
    const std::scoped_lock lock(mutex_);
    transfers_.converted(container, from, to, records);
  }

  void destroyed(const void* container) noexcept override {
    const std::scoped_lock lock(mutex_);
    transfers_.destroyed(container);
  }

  profile_report report() {
    std::unique_lock lock(mutex_);
    const std::vector<event> unfinished = kernels_.unfinished();
    lock.unlock();
    for (const event& each : unfinished) {
      cl_event raw = each.get();
      clWaitForEvents(1, &raw);  // A failure there is the program's to find.
    }
    lock.lock();
    return figures();
  }

  void finish() noexcept {
    const std::scoped_lock lock(mutex_);
    capture_.finish();
    try {
      const profile_report last = figures();
      if (asked_.prints) (void)std::fputs(to_string(last).c_str(), stderr);
    } catch (const std::exception& failure) {
      (void)std::fprintf(stderr, "%s\n", failure.what());
    }
    timeline_.finish();
  }

 private:
  void draw(const chrome_trace::slice& each) {
    timeline_.with([&](chrome_trace& to) { to.add(each); });
  }

  profile_report figures() {
    if (!process_is_exiting()) kernels_.collect();
    profile_report result;
    transfers_.add_to(result);
    kernels_.add_to(result);
    return result;
  }

  settings asked_;
  std::mutex mutex_;
  optional_output<chrome_trace> timeline_;
  hook_capture capture_;
  kernel_totals kernels_;
  transfer_totals transfers_;
};

session* process_session() {
  // It outlives global containers.
  static session* const instance = []() -> session* {
    const settings asked;
    if (!asked.measures() && asked.capture.empty()) return nullptr;
    auto* made = new session(asked);
    // NOLINTNEXTLINE(bugprone-exception-escape): only the first call makes the session
    after_draining([]() noexcept { process_session()->finish(); });
    return made;
  }();
  return instance;
}

}  // namespace

bool register_profiler() noexcept {
  tracer_source = []() -> tracer* { return process_session(); };
  return true;
}

void read_profile(void* report, void (*copy)(void* report, const profile_view& from)) {
  if (tracing() == nullptr) return;
  with_view(process_session()->report(), [&](const profile_view& view) { copy(report, view); });
}

}  // namespace clsoa::detail
