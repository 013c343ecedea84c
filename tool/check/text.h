// Results as text, in the form in which a compiler prints them.
#pragma once

#include "tool/check/results.h"

namespace llvm {
class raw_ostream;
}

namespace leakproof::tool {

/// Each finding with its notes and source lines. In colour on a terminal, unless $NO_COLOR is set.
void printFindings(const Results& results, llvm::raw_ostream& out);

/// What could not be read, and a last line that counts the files, pipelines and findings.
void printSummary(const Results& results, llvm::raw_ostream& out);

} // namespace leakproof::tool
