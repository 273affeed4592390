#include "algorithm/group_chain.hpp"

#include <array>
#include <atomic>

namespace clsoa::detail::algorithm {
namespace {

/// The buffers of links. They begin as zeros, and serve nothing else.
struct chain_links final : service {
  explicit chain_links(runtime& owner)
      : pool(owner, [&owner](std::size_t size) {
          memory buffer = owner.allocate(size);
          owner.stream().fill(buffer.get(), std::array<std::byte, 1>{}, 0, size);
          return buffer;
        }) {}

  void trim() override { pool.trim(); }

  scratch_pool pool;
  std::atomic<std::size_t> stamps{0};
};

}  // namespace

scratch add_chain(const algorithm_context& context, std::size_t groups, argument_pack& arguments) {
  chain_links& chain = context.on()->use<chain_links>();
  scratch links = chain.pool.borrow((groups + 1) * sizeof(cl_ulong));
  arguments.add_all(links, ++chain.stamps);
  return links;
}

}  // namespace clsoa::detail::algorithm
