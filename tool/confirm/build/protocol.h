// What the builder and the shim, which it preloads into every process of a build, agree on.
#pragma once

#include <string>
#include <string_view>

namespace leakproof::sandbox {

/// Names the folder that holds the files below.
inline constexpr const char* workshopVariable = "LEAKPROOF_WORKSHOP";
/// Holds the instrumented text of /a/b as a/b.
inline constexpr const char* substitutesFolder = "/sources";
/// Three lists of fields: the flags for a compilation, for a C++ link, and for a C link.
inline constexpr const char* flagsFile = "/flags";
/// The shim appends events here: a field with the `Event`, then a list.
inline constexpr const char* traceFile = "/trace";

enum class Event : char {
  /// Paths that a process tried to open, or only looked up.
  Read = 'R',
  Stat = 'S',
  /// The original path of a substitute that was handed out.
  Substituted = 'U',
  /// A folder and the command of a compiler that succeeded in it, or failed.
  Compiled = 'C',
  Failed = 'F'
};

inline std::string_view extensionOf(std::string_view path) {
  const std::size_t dot = path.find_last_of("./");
  return dot != path.npos && path[dot] == '.' ? path.substr(dot) : "";
}

inline bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  for (const std::string_view candidate : words)
    if (word == candidate) return true;
  return false;
}

inline bool isCppSource(std::string_view path) {
  return !path.starts_with('-') &&
         isOneOf(extensionOf(path), {".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CPP"});
}

inline bool isSource(std::string_view path) {
  return isCppSource(path) || (!path.starts_with('-') && path.ends_with(".c"));
}

/// Whether this flag keeps the compiler from linking.
inline bool stopsBeforeLink(std::string_view flag) {
  return isOneOf(flag, {"-c", "-S", "-E", "-M", "-MM", "-r", "-fsyntax-only"});
}

} // namespace leakproof::sandbox
