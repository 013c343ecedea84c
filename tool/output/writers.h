// The formats that programs read. docs/formats.md describes each.
#pragma once

#include "tool/output/report.h"

namespace leakproof::tool::output {

void writeJson(const Report& report, llvm::raw_ostream& out);
void writeSarif(const Report& report, llvm::raw_ostream& out);
void writeGithub(const Report& report, llvm::raw_ostream& out);
void writeGitlab(const Report& report, llvm::raw_ostream& out);
void writeJunit(const Report& report, llvm::raw_ostream& out);

/// Indented, with sorted keys and a last newline.
void printJson(const llvm::json::Value& value, llvm::raw_ostream& out);

/// An edit's text under `text`, and under `binary` in Base64 when UTF-8 cannot hold its bytes.
llvm::json::Object contentOf(const Edit& edit);

/// `inflated` and `verdict`, as JSON and SARIF both give them.
llvm::json::Object verdictOf(const Confirmation& confirmation);

} // namespace leakproof::tool::output
