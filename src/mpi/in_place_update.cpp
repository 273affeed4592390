#include "mpi/in_place_update.hpp"

#include "runtime/scope_exit.hpp"

namespace clsoa::detail::mpi {

in_place_update::in_place_update(const algorithm::algorithm_context& context, resizable target,
                                 std::span<const std::size_t> which, std::size_t size)
    : target_(target),
      uses_(uses_of(which, true, true)),
      size_(size),
      final_size_(target.records.size()) {
  if (size == 0) return;
  container& records = target.records;
  require_room(*context.on(), records.type(), size);
  store_ = records.prepare(context.on(), uses_);
  if (size <= records.size()) return;

  // While its host copy is current, a soa_vector would write new records there and upload them.
  records.commit(uses_, nullptr);
  target.resize(records, size, std::vector<std::byte>(records.type().record_size()).data());
  try {
    store_ = records.prepare(context.on(), uses_);
  } catch (...) {
    target.resize(records, final_size_, nullptr);
    throw;
  }
}

in_place_update::~in_place_update() { target_.resize(target_.records, final_size_, nullptr); }

void in_place_update::apply(const std::function<void(const columns&)>& write) {
  final_size_ = size_;
  if (size_ == 0) return;
  const scope_exit even_on_failure([&] { target_.records.commit(uses_, nullptr); });
  store_->overwrite(uses_, {0, size_}, [&] {
    write(store_->device());
    store_->owner().stream().finish();  // A failure must show while the other ranks are listening.
  });
}

}  // namespace clsoa::detail::mpi
