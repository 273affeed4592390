#pragma once

#include "codegen/source_reader.hpp"
#include "translate/translate.hpp"

#include <cstddef>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace clsoa::detail {

/// What a program as a whole wants for the records of one struct.
struct program_verdict {
  bool wants_columns = false;
  std::string reason;  ///< It names the kernel that decides.
};

/// How the kernels of one program use their pointers to records.
class pointer_uses {
 public:
  explicit pointer_uses(const source::translation_unit& unit);

  /// Null unless that parameter points to a struct.
  [[nodiscard]] const pointer_use* find(const std::string& kernel, std::size_t index) const;

  /// Whether the kernel may cast the const away from that pointer to scalars or vectors.
  [[nodiscard]] bool loses_const(const std::string& kernel, std::size_t index) const;

  /// One container may be given to any pointer to its struct, so it gets columns only if some
  /// kernel gains from them and none would lose.
  [[nodiscard]] const program_verdict& verdict_on(const schema& declared) const {
    return verdicts_.at(&declared);
  }

 private:
  mutable std::mutex program_mutex_;
  mutable translation::program_index program_;  ///< It reads each function when first asked for it.
  std::map<std::string, std::vector<pointer_use>, std::less<>> by_kernel_;
  std::map<const schema*, program_verdict> verdicts_;
};

}  // namespace clsoa::detail
