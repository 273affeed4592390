#include "source/standalone_text.hpp"

#include "source/token_writer.hpp"

#include <utility>

namespace clsoa::detail::source {

std::string standalone_text(const preprocessed_source& program) {
  token_writer writer(program);
  auto pending = program.pragmas.begin();
  for (std::size_t at = 0;; ++at) {
    for (; pending != program.pragmas.end() && pending->position == at; ++pending) {
      writer.write(*pending);
    }
    if (at == program.tokens.size()) return std::move(writer).finish();
    writer.keep_from_expanding(program.tokens[at].text, at);
    writer.write(program.tokens[at]);
  }
}

}  // namespace clsoa::detail::source
