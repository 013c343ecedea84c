#include "checks/program/command.h"

#include "checks/program/paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <array>
#include <optional>
#include <string_view>

namespace leakproof::program {
namespace {

enum class Value { Text, Folder, File, Dropped };

struct ValueFlag {
  std::string_view spelling;
  Value value;
  std::string_view rewritten = spelling;
};

// A spelling stands before any other that it starts with.
constexpr std::array valueFlags{
    ValueFlag{"-include-pch", Value::Dropped},
    ValueFlag{"-include", Value::File},
    ValueFlag{"-imacros", Value::File},
    ValueFlag{"-isystem", Value::Folder},
    ValueFlag{"-iquote", Value::Folder},
    ValueFlag{"-idirafter", Value::Folder},
    ValueFlag{"-I", Value::Folder},
    ValueFlag{"--sysroot=", Value::Folder},
    ValueFlag{"--sysroot", Value::Folder, "--sysroot="},
    ValueFlag{"--gcc-toolchain=", Value::Folder},
    ValueFlag{"--target=", Value::Text},
    ValueFlag{"-target", Value::Text, "--target="},
    ValueFlag{"-std=", Value::Text},
    ValueFlag{"--std=", Value::Text, "-std="},
    ValueFlag{"-Wp,-D", Value::Text, "-D"},
    ValueFlag{"-D", Value::Text},
    ValueFlag{"-U", Value::Text},
    ValueFlag{"-x", Value::Text},
    ValueFlag{"-Xlinker", Value::Dropped},
};

// OpenMP is left out: without it the loops mean the same and are plain loops.
bool changesMeaning(const std::string& flag) {
  static const llvm::Regex kept(
      "^-(nostdinc(\\+\\+)?|stdlib=.*|pthread|m32|m64|march=(native|x86-64(-v[234])?)|"
      "m(avx2?|avx512f|s?sse[23]?|sse4\\.[12]|fma)|"
      "f(no-)?(exceptions|rtti|char8_t|ms-extensions|declspec|operator-names|(un)?signed-char)|"
      "f(template-depth|constexpr-depth)=[0-9]+)$");
  return kept.match(flag);
}

bool isCompiledAsC(const CompileCommand& command) {
  const bool byCxxDriver =
      command.fromBuild && nameOf(command.arguments.front()).find("++") != std::string::npos;
  return command.file.ends_with(".c") && !byCxxDriver;
}

// Older versions of Clang know the newest standards by their draft names only.
std::string draftName(std::string standard) {
  if (standard.ends_with("++23")) return standard.replace(standard.size() - 2, 2, "2b");
  return standard;
}

} // namespace

void addArguments(CompileCommand& command, const Flags& before, const Flags& after) {
  std::vector<std::string>& arguments = command.arguments;
  arguments.insert(llvm::find(arguments, "--"), after.begin(), after.end());
  arguments.insert(arguments.begin() + 1, before.begin(), before.end());
}

Flags parserFlags(const CompileCommand& command) {
  Flags words;
  llvm::copy_if(command.arguments, std::back_inserter(words),
                [](const std::string& word) { return word != "-Xclang"; });
  Flags flags;
  bool isC = isCompiledAsC(command);
  std::string standard;
  for (std::size_t at = 1; at < words.size(); ++at) {
    const std::string& word = words[at];
    const auto* flag = llvm::find_if(
        valueFlags, [&](const ValueFlag& known) { return word.starts_with(known.spelling); });
    if (flag == valueFlags.end()) {
      if (changesMeaning(word)) flags.push_back(word);
      continue;
    }
    std::string value = word.substr(flag->spelling.size());
    if (value.empty() && at + 1 < words.size()) value = words[++at];
    if (value.empty() || flag->value == Value::Dropped) continue;
    const std::string path = joinPath(command.directory, value);
    if (flag->value == Value::Folder || (flag->value == Value::File && isFile(path))) value = path;
    if (flag->rewritten == "-x")
      isC = value == "c";
    else if (flag->rewritten == "-std=")
      standard = draftName(value);
    else
      flags.push_back(std::string(flag->rewritten) + value);
  }
  const bool standardFits = !standard.empty() && isC == (standard.find("++") == std::string::npos);
  flags.push_back("-std=" + (standardFits ? standard : isC ? "gnu17" : "gnu++17"));
  flags.emplace_back(isC ? "-xc" : "-xc++");
  return flags;
}

} // namespace leakproof::program
