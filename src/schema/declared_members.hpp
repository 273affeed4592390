#pragma once

// Reflection cannot see into every type. Once a kernel's struct has been matched to such a record
// by bytes, the kernel's declaration supplies the names that expressions use.

#include "schema/schema.hpp"

namespace clsoa::detail {

/// `declared` has a field for each member of each union, and lives until the process ends.
void note_declaration(const schema& host, const schema& declared);

/// `host`, with the declared members in place of its runs of bytes. Where kernels declare the
/// record in different ways, they supply nothing.
const schema& with_declared_members(const schema& host);

/// Whether two fields of such a record lie in different members of one union, and overlap.
bool share_bytes(const field& a, const field& b);

}  // namespace clsoa::detail
