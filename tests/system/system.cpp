#include "profile/output_file.hpp"
#include "profile/source_files.hpp"
#include "runtime/host_memory.hpp"
#include "support/support.hpp"
#include "system/files.hpp"
#include "system/pages.hpp"
#include "system/process.hpp"

#include <thread>

using namespace clsoa::detail;
using namespace std::chrono_literals;

TEST_CASE("a file's name may be in any script, and its bytes are kept") {
  const scratch_folder folder;
  const std::string name = name_of_path(folder.path()) + "/données 日本.bin";
  const std::string bytes("a\n\r\n\x1a\0z", 7);
  output_file(name).write(bytes);
  CHECK(std::filesystem::exists(folder.path() / u8"données 日本.bin"));
  CHECK(read_text(name) == bytes);
  check_error([&] { output_file(name + "/below").write(""); },
              {"cannot write", "données 日本.bin"});
}

TEST_CASE("an output file leaves alone the file that has taken its descriptor") {
  const scratch_folder folder;
  const std::string name = name_of_path(folder.path() / "output");
  const std::string other_name = name_of_path(folder.path() / "other");
  // A new file gets the lowest free descriptor.
  const int descriptor = create_file(path_named(other_name));
  close_file(descriptor);
  {
    output_file output(name);
    output.write("first");
    REQUIRE(close_file(descriptor) == 0);
    REQUIRE(create_file(path_named(other_name)) == descriptor);
    SECTION("and goes on in its own") {
      output.write(" second");
      CHECK(read_text(name) == "first second");
    }
    SECTION("and fails if its name has passed to a third file") {
      std::filesystem::rename(path_named(name), folder.path() / "moved");
      output_file(name).write("third");
      check_error([&] { output.write(" second"); }, {"cannot write", "the program closed it"});
      CHECK(read_text(name) == "third");
    }
    SECTION("when it is destroyed") { CHECK(read_text(name) == "first"); }
  }
  CHECK(close_file(descriptor) == 0);
  CHECK(std::filesystem::file_size(path_named(other_name)) == 0);
}

TEST_CASE("a name that is not UTF-8, or that begins with a server, is still a path") {
  CHECK(path_named("caf\xE9.cl").extension() == ".cl");
  CHECK(name_of_path(path_named("//server/share/k.cl")) == "//server/share/k.cl");
}

TEST_CASE("a fault on a protected page is handled, and the access then succeeds") {
  const host_memory memory = allocate_host(16 * page_size(), page_size());
  static std::span<std::byte> page;
  static std::atomic<const std::byte*> seen;
  page = {memory.get(), page_size()};
  page[5] = std::byte{1};
  catch_page_faults([](const std::byte* address) noexcept {
    seen = address;
    return protect_pages(page, permission::write);
  });
  REQUIRE(protect_pages(page, permission::read));
  volatile std::byte& byte = page[5];
  const std::byte before = byte;
  CHECK(seen == nullptr);
  byte = before << 1;
  CHECK(seen == &page[5]);
  CHECK(page[5] == std::byte{2});
}

TEST_CASE("the process is described") {
  std::this_thread::sleep_for(30ms);
  CHECK(process_age() > 10ms);
  CHECK(process_age() < 1h);
  CHECK(usable_cores() >= 1);
  CHECK(default_stack_size() >= 65536);
  CHECK(can_allocate(std::size_t{1} << 20));
  CHECK_FALSE(can_allocate(std::size_t{1} << 60));
  CHECK(environment("CLSOA_NO_SUCH_VARIABLE").empty());
}
