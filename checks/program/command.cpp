#include "checks/program/command.h"

#include "checks/program/clang_options.h"
#include "checks/program/paths.h"
#include "checks/program/words.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>

#include <map>
#include <string_view>

namespace leakproof::program {
namespace {

enum class Use { Text, Folder, File, Options, Language, Standard, Prefix, AfterPrefix };

struct Meaning {
  Use use;
  /// Empty when it keeps its name.
  std::string_view rewritten;
};

/// By the name that Clang's table gives an option, however it was spelt.
const Meaning* meaningOf(const std::string& name) {
  static const std::map<std::string_view, Meaning> meanings{
      {"-D", {Use::Text}},
      {"-U", {Use::Text}},
      {"--target=", {Use::Text}},
      {"-include", {Use::File}},
      {"-imacros", {Use::File}},
      {"-I", {Use::Folder}},
      {"-iquote", {Use::Folder}},
      {"-isystem", {Use::Folder}},
      {"-cxx-isystem", {Use::Folder, "-isystem"}},
      {"-stdlib++-isystem", {Use::Folder}},
      {"-idirafter", {Use::Folder}},
      {"-isystem-after", {Use::Folder, "-idirafter"}},
      {"-isysroot", {Use::Folder}},
      {"--sysroot=", {Use::Folder}},
      {"--gcc-toolchain=", {Use::Folder}},
      {"--gcc-install-dir=", {Use::Folder}},
      {"-iprefix", {Use::Prefix}},
      {"-iwithprefix", {Use::AfterPrefix, "-idirafter"}},
      {"-iwithprefixbefore", {Use::AfterPrefix, "-I"}},
      {"-Wp,", {Use::Options}},
      {"-Xpreprocessor", {Use::Options}},
      {"-Xclang", {Use::Options}},
      {"-Xarch_host", {Use::Options}},
      {"-x", {Use::Language}},
      {"-std=", {Use::Standard}},
  };
  const auto found = meanings.find(name);
  return found == meanings.end() ? nullptr : &found->second;
}

bool changesMeaning(const std::string& flag) {
  static const llvm::Regex kept(
      "^-(nostdinc(\\+\\+)?|stdlib=.*|pthread|undef|m32|m64|"
      "march=(native|x86-64(-v[234])?|core2|nehalem|(sandy|ivy)bridge|(has|broad)well|"
      "skylake(-avx512)?|znver[123])|"
      "m(no-)?(avx2?|avx512(f|bw|dq|vl)|s?sse[23]?|sse4\\.[12]|fma|f16c|bmi2?|popcnt)|"
      "f(no-)?(exceptions|rtti|char8_t|ms-extensions|declspec|operator-names|(un)?signed-char|"
      "fast-math|short-wchar|openmp)|"
      "f(template-depth|constexpr-depth)=[0-9]+)$");
  return kept.match(flag);
}

// Older versions of Clang know the newest standards by their draft names only.
std::string draftName(std::string standard) {
  if (standard.ends_with("++23")) return standard.replace(standard.size() - 2, 2, "2b");
  return standard;
}

class FlagReader {
public:
  explicit FlagReader(const CompileCommand& command) : folder_(command.directory) {
    const bool byCxxDriver =
        command.fromBuild && nameOf(command.arguments.front()).find("++") != std::string::npos;
    if (command.file.ends_with(".c") && !byCxxDriver) language_ = "c";
    if (isCudaName(command.file)) language_ = "cuda";
  }

  void read(const Flags& words) {
    std::vector<const char*> pointers;
    for (const std::string& word : words)
      if (word.starts_with('@'))
        flags_.push_back(word);
      else
        pointers.push_back(word.c_str());
    // As in the driver, what is handed through comes after its own options.
    Flags handedThrough;
    for (const llvm::opt::Arg* option : compat::parseOptions(pointers)) {
      const llvm::opt::Option kind = option->getOption().getUnaliasedOption();
      if (kind.getKind() == llvm::opt::Option::InputClass ||
          kind.getKind() == llvm::opt::Option::UnknownClass)
        continue;
      const std::string name(kind.getPrefixedName());
      const std::string value = option->getNumValues() > 0 ? option->getValue() : "";
      const Meaning* meaning = meaningOf(name);
      if (!meaning)
        addSwitch(name == "-fopenmp=" ? "-fopenmp" : name + value);
      else if (meaning->use == Use::Options)
        llvm::append_range(handedThrough, option->getValues());
      else if (!value.empty())
        add(meaning->rewritten.empty() ? name : std::string(meaning->rewritten), meaning->use,
            value);
    }
    if (!handedThrough.empty()) read(handedThrough);
  }

  Flags finish() && {
    const bool isC = language_ == "c" || language_ == "c-header";
    const bool fits = !standard_.empty() && isC == (standard_.find("++") == std::string::npos);
    if (language_ == "cuda" || language_ == "cu") flags_.emplace_back(cudaFlag);
    flags_.push_back("-std=" + (fits ? standard_ : isC ? "gnu17" : "gnu++17"));
    flags_.emplace_back(isC ? "-xc" : "-xc++");
    return std::move(flags_);
  }

private:
  void addSwitch(const std::string& flag) {
    if (flag == "-fno-openmp")
      std::erase(flags_, "-fopenmp");
    else if (changesMeaning(flag))
      flags_.push_back(flag);
  }

  void add(const std::string& name, Use use, const std::string& value) {
    const std::string path = joinPath(folder_, value);
    switch (use) {
    case Use::Text: return flags_.push_back(name + value);
    case Use::Folder: return flags_.push_back(name + (value.starts_with('=') ? value : path));
    case Use::File: return flags_.push_back(name + (isFile(path) ? path : value));
    case Use::AfterPrefix: return flags_.push_back(name + joinPath(folder_, prefix_ + value));
    case Use::Prefix: prefix_ = value; return;
    case Use::Standard: standard_ = draftName(value); return;
    case Use::Language:
      if (value != "none") language_ = value;
      return;
    case Use::Options: return;
    }
  }

  std::string folder_;
  Flags flags_;
  std::string language_, standard_, prefix_;
};

} // namespace

void addArguments(CompileCommand& command, const Flags& before, const Flags& after) {
  std::vector<std::string>& arguments = command.arguments;
  arguments.insert(llvm::find(arguments, "--"), after.begin(), after.end());
  arguments.insert(arguments.begin() + 1, before.begin(), before.end());
}

Flags parserFlags(const CompileCommand& command) {
  FlagReader reader(command);
  reader.read(plainWords(command));
  return std::move(reader).finish();
}

} // namespace leakproof::program
