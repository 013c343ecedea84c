// Reads the comments in which the user says what a value is: `// leakproof: test`.
#pragma once

#include "checks/lower/context.h"

namespace leakproof::lower {

/// Fills Unit::roles from the user's files. A comment that cannot be read becomes a problem.
void readRoles(Context& context);

} // namespace leakproof::lower
