// Which files a report may replace. Any file can be included by a source or read by a program, so
// one that has contents must give a reason to think that it is meant.
#pragma once

#include "tool/command_line.h"

namespace leakproof::tool::output {

/// Whether it is named like a source or a build's description, or by another argument.
bool isInput(const std::string& file, const Arguments& arguments);

/// Whether it is a regular file with contents that leakproof did not write.
bool holdsOtherThanReport(const std::string& file);

/// Whether its extension is a report's. A program that is run may keep its data in JSON or XML.
bool isNamedAsReport(const std::string& file, bool runsProgram);

} // namespace leakproof::tool::output
