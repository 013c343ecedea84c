// What every subcommand shares: its arguments, its options and its exit codes.
#pragma once

#include <llvm/Support/Error.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace leakproof::tool {

inline constexpr int exitClean = 0;
inline constexpr int exitFindings = 1;
/// The job could not be done.
inline constexpr int exitFailed = 2;

struct Arguments {
  /// Such as "leakproof check".
  std::string command;
  /// What follows the subcommand's name, up to `--`.
  std::vector<std::string> words;
  /// What follows `--`.
  std::optional<std::vector<std::string>> flags;
};

/// Fills the llvm::cl options that the subcommand has declared as local variables; no others exist.
/// Gives an exit code when the run is over: after --help, which prints `usage` and the options, or
/// after a mistake.
std::optional<int> parseOptions(const Arguments& arguments, std::string_view usage);

/// With '?' for each control character that is not `kept`: a name or a source line must not drive
/// the terminal.
std::string printable(std::string_view text, std::string_view kept = "\t");

/// Prints the cause and the remedy, and gives exitFailed.
int fail(std::string_view message);
int fail(llvm::Error error);

} // namespace leakproof::tool
