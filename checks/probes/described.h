// C++ for the probes, from what model files say of a library's classes and calls.
#pragma once

#include "checks/models/catalog.h"

namespace leakproof::probes {

/// `code` with each `$name` replaced. Nothing if it has a name without a value.
std::optional<std::string> filledIn(const std::string& code,
                                    const std::map<std::string, std::string>& values);

/// Overloads that follow the probes' header, and reach the cells of the described classes.
std::string readersOf(const models::Catalog& catalog);

} // namespace leakproof::probes
