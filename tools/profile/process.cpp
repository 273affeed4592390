#include "process.hpp"

#include "profile/format.hpp"
#include "runtime/scope_exit.hpp"
#include "schema/text.hpp"
#include "system/process.hpp"

#include <clsoa/error.hpp>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <sstream>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace clsoa::profiler {
namespace {

using namespace detail;
namespace fs = std::filesystem;

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> result;
  result.reserve(strings.size() + 1);
  for (std::string& each : strings) result.push_back(each.data());
  result.push_back(nullptr);
  return result;
}

std::vector<std::string> environment_for(const command& what) {
  std::vector<std::string> result;
  for (char** each = environ; *each != nullptr; ++each) result.emplace_back(*each);
  for (const auto& [name, value] : what.variables) {
    const std::string start = name + '=';
    std::erase_if(result, [&](const std::string& each) { return each.starts_with(start); });
    result.push_back(start + value);
  }
  return result;
}

std::atomic<pid_t> running_child{0};
std::atomic<int> stop_signal{0};

void on_stop_signal(int signal, siginfo_t* about, void* /*context*/) {
  stop_signal = signal;
  // The terminal has sent its signal to the child as well.
  if (const pid_t child = running_child; child != 0 && about->si_code != SI_KERNEL)
    kill(child, signal);
}

fs::path temporary_folder() {
  const std::string chosen = environment("TMPDIR");
  return chosen.empty() ? "/tmp" : chosen;
}

}  // namespace

void pass_on_stop_signals() {
  struct sigaction action {};
  action.sa_sigaction = on_stop_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // Under nohup the program must go on ignoring this one.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

outcome run(const command& what) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const scope_exit destroying([&] { posix_spawn_file_actions_destroy(&actions); });
  if (!what.error_file.empty()) {
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, what.error_file.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
  }
  std::vector<std::string> words = what.words;
  std::vector<std::string> variables = environment_for(what);
  (void)std::fflush(nullptr);
  pid_t child = 0;
  if (const int failure = posix_spawnp(&child, words[0].c_str(), &actions, nullptr,
                                       c_strings(words).data(), c_strings(variables).data())) {
    throw error(
        concat("cannot run ", in_quotes(words[0]), ": ", std::generic_category().message(failure)));
  }
  running_child = child;
  if (const int early = stop_signal) kill(child, early);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  running_child = 0;
  if (stop_signal.exchange(0) != 0) return {.was_stopped = true};
  if (WIFSIGNALED(status))
    return {
        concat("was ended by signal ", WTERMSIG(status), " (", strsignal(WTERMSIG(status)), ')')};
  if (WEXITSTATUS(status) != 0) return {concat("exited with status ", WEXITSTATUS(status))};
  return {};
}

std::optional<std::string> run_part(const command& what) {
  outcome result = run(what);
  if (result.was_stopped) throw error("stopped by a signal before the report was ready");
  return std::move(result.failure);
}

/// The build tree is laid out like an installation, which can be moved.
fs::path own_part(const char* name) {
  return (fs::read_symlink("/proc/self/exe").parent_path() / CLSOA_PARTS_FOLDER / name)
      .lexically_normal();
}

std::optional<fs::path> find_program(const std::string& word) {
  const auto can_run = [](const fs::path& file) {
    std::error_code ignored;
    return fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
  };
  if (word.find('/') != std::string::npos)
    return can_run(word) ? std::optional<fs::path>(word) : std::nullopt;
  std::istringstream folders(environment("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (can_run(fs::path(folder) / word)) return fs::path(folder) / word;
  }
  return std::nullopt;
}

scratch_folder::scratch_folder() try : scratch_folder(temporary_folder()) {
} catch (const error& failure) {
  throw error(concat(message_of(failure), "; TMPDIR chooses the place"));
}

scratch_folder::scratch_folder(const fs::path& parent) {
  std::string pattern = fs::absolute(parent) / "clsoa-profile-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    const std::string reason = std::generic_category().message(errno);
    throw error(concat("cannot make a folder in ", in_quotes(parent.string()), ": ", reason));
  }
  path_ = pattern;
}

scratch_folder::~scratch_folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::vector<std::string> scratch_folder::files() const {
  std::vector<std::string> result;
  for (const fs::directory_entry& each : fs::directory_iterator(path_))
    result.push_back(each.path());
  std::ranges::sort(result);
  return result;
}

}  // namespace clsoa::profiler
