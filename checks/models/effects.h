// The small language in which a model says what a call does. docs/models.md describes it.
#pragma once

#include "checks/ir/ir.h"

#include <stdexcept>
#include <string_view>

namespace leakproof::models {

struct EffectError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Parses `place = value`, `let name = value` or a call, and may add a variable to `function`.
/// Throws EffectError.
ir::Node parseEffect(std::string_view text, ir::Function& function);

} // namespace leakproof::models
