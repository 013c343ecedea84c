// A report as a flat list, which is all that a CI system's formats can hold.
#pragma once

#include "tool/output/report.h"

namespace leakproof::tool::output {

/// The rules that are no checks.
inline constexpr const char* beatsChanceRule = "leakproof-beats-chance";
inline constexpr const char* incompleteRule = "leakproof-incomplete";

/// Everything above a note fails the run.
enum class Level : std::uint8_t { Note, Warning, Error };

struct Message {
  std::string rule;
  Level level = Level::Error;
  /// Without a file when it is about the run as a whole.
  Span where;
  /// With the verdict, if there is one.
  std::string text;
  std::string fingerprint;
  /// Null unless it is a finding.
  const FindingEntry* entry = nullptr;
};

/// The findings in their order, the pipelines that beat chance, and the gaps that may hide a leak.
std::vector<Message> messagesOf(const Report& report);

/// The text, and below it a line for each note of a finding.
std::string textWithNotes(const Message& message, const Report& report);

/// Where a pipeline is scored.
const Span& placeOf(const Pipeline& pipeline);

/// "path:line:column"
std::string toString(const Span& where, const Report& report);

std::string_view nameOf(Level level);

} // namespace leakproof::tool::output
