#include "checks/program/words.h"

#include "checks/program/paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/StringSaver.h>

#include <array>

namespace leakproof::program {
namespace {

/// An option whose value follows `=` or is the next word, and may be a list with commas.
struct Respelling {
  std::string_view name;
  /// Goes before each item. Empty when the items are options themselves.
  std::string_view prefix;
  /// Clang gives the name another meaning, or takes no list.
  bool onlyForNvcc = false;
};

constexpr std::array respellings{
    Respelling{"--options-file", "@"},
    Respelling{"-optf", "@"},
    Respelling{"--config", "@"},
    Respelling{"-Xcompiler", ""},
    Respelling{"--compiler-options", ""},
    Respelling{"--pre-include", "-include"},
    Respelling{"--include-path", "-I"},
    Respelling{"--system-include", "-isystem"},
    Respelling{"-std", "-std="},
    Respelling{"--define-macro", "-D", true},
    Respelling{"--undefine-macro", "-U", true},
    Respelling{"-include", "-include", true},
    Respelling{"-isystem", "-isystem", true},
    Respelling{"-D", "-D", true},
    Respelling{"-U", "-U", true},
    Respelling{"-I", "-I", true},
};

Flags wordsIn(llvm::StringRef text) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  text.consume_front("\xEF\xBB\xBF");
  llvm::cl::tokenizeConfigFile(text, saver, words);
  return {words.begin(), words.end()};
}

class Expander {
public:
  explicit Expander(const CompileCommand& command)
      : folder_(command.directory), isNvcc_(nameOf(command.arguments.front()).starts_with("nvcc")) {
  }

  void add(llvm::ArrayRef<std::string> words) {
    while (!words.empty()) {
      const std::string& word = words.front();
      words = words.drop_front();
      const auto* option =
          llvm::find_if(respellings, [&](const Respelling& each) { return matches(each, word); });
      if (option == respellings.end()) {
        addWord(word);
      } else if (word != option->name) {
        llvm::StringRef value = llvm::StringRef(word).drop_front(option->name.size());
        value.consume_front("=");
        addItems(*option, value);
      } else if (!words.empty()) {
        addItems(*option, words.front());
        words = words.drop_front();
      }
    }
  }

  Flags result;

private:
  bool matches(const Respelling& option, const std::string& word) const {
    if ((option.onlyForNvcc && !isNvcc_) || !word.starts_with(option.name)) return false;
    return option.name.size() == 2 || word == option.name || word[option.name.size()] == '=';
  }

  void addItems(const Respelling& option, llvm::StringRef list) {
    Flags options;
    for (const llvm::StringRef item : llvm::split(list, ','))
      if (option.prefix.empty())
        llvm::append_range(options, wordsIn(item));
      else if (!item.empty())
        addWord(std::string(option.prefix) + item.str());
    add(options);
  }

  void addWord(const std::string& word) {
    if (!word.starts_with('@')) return result.push_back(word);
    // CMake writes these during the build, and they only say where compiled modules go.
    if (word.ends_with(".modmap")) return;
    const std::string path = canonicalPath(joinPath(folder_, word.substr(1)));
    if (isFile(path) && !llvm::is_contained(open_, path))
      if (const auto text = llvm::MemoryBuffer::getFile(path)) {
        open_.push_back(path);
        add(wordsIn((*text)->getBuffer()));
        return open_.pop_back();
      }
    result.push_back("@" + path);
  }

  std::string folder_;
  bool isNvcc_;
  Flags open_;
};

} // namespace

Flags plainWords(const CompileCommand& command) {
  Expander expander(command);
  expander.add(llvm::ArrayRef<std::string>(command.arguments).drop_front());
  return std::move(expander.result);
}

} // namespace leakproof::program
