// Holds a probed score against what the program prints.
#pragma once

#include "tool/confirm/experiments/subject.h"
#include "tool/confirm/printed/printed_score.h"

namespace leakproof::confirm {

enum class Standing : std::uint8_t {
  Unscored,
  /// The program prints it as a training score.
  Training,
  /// The program prints another held-out score, and never this one.
  Contradicted,
  /// The output says nothing either way.
  Unknown,
  Printed,
  /// It is the program's final held-out score.
  Final
};

struct Agreement {
  Standing standing = Standing::Unscored;
  Role role = Role::Unnamed;
};

/// `final` is null where the output has none.
Agreement agreementOf(const Subject& subject, const PrintedScore* final);

} // namespace leakproof::confirm
