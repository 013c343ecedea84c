// Library classes that a unit instantiates. With them in its preamble, an edit costs no more than
// the user's own code: in a pipeline on Eigen they are most of the parse.
#pragma once

#include <optional>
#include <string>

namespace clang {
class TagDecl;
}

namespace leakproof::models {
class Catalog;
}

namespace leakproof::program {

/// The full name of a class that has just been defined, if the user's code instantiated it from a
/// library's template and it can be named without anything of the user's.
std::optional<std::string> libraryInstanceName(const clang::TagDecl& decl,
                                               const models::Catalog& catalog);

} // namespace leakproof::program
