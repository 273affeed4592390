#pragma once

// Edits that give a rewritten function its name and its parameters.

#include "translate/body_rewriter.hpp"
#include "translate/translate.hpp"

#include <vector>

namespace clsoa::detail::translation {

/// Makes the function a copy with a name of its own, which takes its columns after its parameters.
void rewrite_helper_head(const rewriting_context& context, const traced_function& traced,
                         name_pool& names, rewritten_function& helper);

/// Puts the columns of each container in place of the first parameter that takes the container, and
/// declares the parameters' indices at the start of the body. Returns the new parameters.
std::vector<translated_parameter> rewrite_kernel_head(const rewriting_context& context,
                                                      bool may_synchronize,
                                                      rewritten_function& kernel);

}  // namespace clsoa::detail::translation
