// What the experiments on fits share.
#pragma once

#include "tool/confirm/experiments/changes.h"
#include "tool/confirm/experiments/experiment.h"

namespace leakproof::confirm {

inline constexpr std::array pushesAtAFit{Push::Up, Push::Down, Push::Far, Push::WholeNumbers};

/// How many of `rows`, which are ascending, differ from the control.
std::size_t countChanged(const Subject& subject, const Site& site, const Records& records,
                         const Indices& rows);

/// The point's site, unless it has other rows than `like`.
Site siteLike(const Subject& subject, const Point& point, const Site& like);

} // namespace leakproof::confirm
