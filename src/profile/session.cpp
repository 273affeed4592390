// The process's one tracer, which feeds whatever the environment has asked for.

#include "profile/capture_writer.hpp"
#include "profile/chrome_trace.hpp"
#include "profile/kernel_totals.hpp"
#include "profile/launch_facts.hpp"
#include "profile/transfer_totals.hpp"
#include "runtime/environment.hpp"
#include "runtime/process_exit.hpp"
#include "runtime/trace.hpp"
#include "schema/schema.hpp"

#include <clsoa/detail/queue_core.hpp>
#include <clsoa/profile.hpp>

#include <cstdio>
#include <mutex>
#include <optional>

namespace clsoa::detail {
namespace {

using std::chrono::nanoseconds;
using std::chrono::steady_clock;

/// Lets a transfer leave out the building of its kernel.
thread_local nanoseconds time_compiling{};

std::string this_thread_track() { return concat("thread ", gettid()); }

/// `%p` lets each of several processes have its own file.
std::string path_from(const char* variable) {
  std::string path = environment(variable);
  if (const std::size_t at = path.rfind("%p"); at != std::string::npos)
    path.replace(at, 2, concat(getpid()));
  return path;
}

struct settings {
  bool prints = environment_flag("CLSOA_PROFILE");
  std::string trace = path_from("CLSOA_TRACE");
  std::string capture = path_from(capture_variable);

  [[nodiscard]] bool measures() const { return prints || !trace.empty(); }
};

/// One of the session's files. If writing it fails, the program is told and goes on without.
template <class Writer>
class optional_output {
 public:
  /// Throws clsoa::error if the file cannot be made.
  explicit optional_output(const std::string& path) : open_(!path.empty()) {
    if (open_) writer_.emplace(path);
  }

  template <class Use>
  void with(Use use) {
    try {
      if (open_) use(*writer_);
    } catch (const std::exception& failure) {
      open_ = false;
      (void)std::fprintf(stderr, "%s; the file is left incomplete\n", failure.what());
    }
  }

  void finish() {
    with([](Writer& writer) { writer.finish(); });
    open_ = false;
  }

 private:
  std::optional<Writer> writer_;  ///< Never destroyed: a queued read may point into it.
  bool open_;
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
    capture_.with([&](capture_writer& to) { to.built(program, source, options); });
  }

  event launch(const traced_launch& what) override {
    const std::scoped_lock lock(mutex_);
    if (!what.internal) capture_.with([&](capture_writer& to) { to.launching(what); });
    if (!asked_.measures()) return what.run_on(what.stream);
    transfers_.bound(what);
    return kernels_.launch(what);
  }

  void handed_over(std::string_view kernel) override {
    const std::scoped_lock lock(mutex_);
    capture_.with([&](capture_writer& to) { to.unseen(kernel); });
  }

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
  optional_output<capture_writer> capture_;
  kernel_totals kernels_;
  transfer_totals transfers_;
};

session* process_session() {
  // It outlives global containers.
  static session* const instance = []() -> session* {
    const settings asked;
    if (!asked.measures() && asked.capture.empty()) return nullptr;
    auto* made = new session(asked);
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
