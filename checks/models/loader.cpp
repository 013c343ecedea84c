#include "checks/models/loader.h"

#include "checks/lower/llvm_compat.h"
#include "checks/models/built_in.h"
#include "checks/models/effects.h"

#include <llvm/ADT/StringExtras.h>
#include LEAKPROOF_UTF8_HEADER
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>
#include <llvm/Support/xxhash.h>

namespace leakproof::models {
namespace {

namespace yaml = llvm::yaml;

constexpr int formatVersion = 1;
constexpr std::size_t mostProbedClasses = 50;
constexpr std::size_t largestFile = std::size_t{4} << 20;

/// A scalar with its place. LLVM's YAML nodes can be visited only once, so entries are copied out.
struct Word {
  std::string text;
  llvm::SMLoc where;
};

struct Entry {
  llvm::SMLoc where;
  std::map<std::string, std::vector<Word>> words;
  std::map<std::string, std::vector<Entry>> lists;
};

struct Mistake {
  llvm::SMLoc where;
  std::string message;
};

Word wordOf(yaml::Node* node, llvm::SMLoc near) {
  auto* scalar = llvm::dyn_cast_or_null<yaml::ScalarNode>(node);
  if (!scalar) throw Mistake{near, "expected a word or a list of words"};
  llvm::SmallString<64> storage;
  return {scalar->getValue(storage).str(), scalar->getSourceRange().Start};
}

Entry entryOf(yaml::Node* node, llvm::SMLoc near, std::initializer_list<llvm::StringRef> keys) {
  auto* mapping = llvm::dyn_cast_or_null<yaml::MappingNode>(node);
  if (!mapping) throw Mistake{near, "expected keys with values: " + llvm::join(keys, ", ")};
  Entry entry;
  for (yaml::KeyValueNode& pair : *mapping) {
    const Word key = wordOf(pair.getKey(), near);
    if (!entry.where.isValid()) entry.where = key.where;
    if (!llvm::is_contained(keys, key.text))
      throw Mistake{key.where,
                    "unknown key '" + key.text + "'; use one of: " + llvm::join(keys, ", ")};
    if (entry.words.count(key.text) || entry.lists.count(key.text))
      throw Mistake{key.where, "'" + key.text + "' is given twice"};
    auto* sequence = llvm::dyn_cast_or_null<yaml::SequenceNode>(pair.getValue());
    if (key.text == "classes" || key.text == "calls") {
      if (!sequence) throw Mistake{key.where, "'" + key.text + "' takes a list"};
      for (yaml::Node& item : *sequence)
        entry.lists[key.text].push_back(
            key.text == "classes"
                ? entryOf(&item, key.where,
                          {"class", "is", "tag", "element", "rows", "columns", "row_major", "like",
                           "probe_rows", "probe_columns", "probe_read", "probe_write"})
                : entryOf(&item, key.where,
                          {"function", "method", "constructor", "field", "of", "args", "does",
                           "returns", "probe_truth", "probe_predicted"}));
    } else if (sequence) {
      auto& words = entry.words[key.text];
      for (yaml::Node& item : *sequence) words.push_back(wordOf(&item, key.where));
    } else {
      entry.words[key.text].push_back(wordOf(pair.getValue(), key.where));
    }
  }
  if (!entry.where.isValid()) entry.where = near;
  return entry;
}

std::vector<std::string> textsOf(Entry& entry, const std::string& key) {
  std::vector<std::string> texts;
  for (const Word& word : entry.words[key]) texts.push_back(word.text);
  return texts;
}

/// The one word under `key`, which must be among `choices` if there are any.
std::optional<Word> choiceOf(Entry& entry, const std::string& key,
                             std::initializer_list<llvm::StringRef> choices = {}) {
  const auto& words = entry.words[key];
  if (words.empty()) return std::nullopt;
  if (words.size() > 1) throw Mistake{words[1].where, "'" + key + "' takes one value"};
  if (choices.size() != 0 && !llvm::is_contained(choices, words[0].text))
    throw Mistake{words[0].where, "'" + key + "' is one of: " + llvm::join(choices, ", ")};
  return words[0];
}

Extent extentOf(Entry& entry, const std::string& key) {
  Extent extent;
  const auto word = choiceOf(entry, key);
  if (!word) return extent;
  llvm::StringRef text = word->text;
  int& target = text.consume_front("template ") ? extent.templateArgument : extent.value;
  if (text.getAsInteger(10, target))
    throw Mistake{word->where, "'" + key + "' is a number, or 'template' and a position from 0"};
  return extent;
}

/// C++ for the probes, in which each `$name` must be one of `names`. Empty if it is not given.
std::string codeOf(Entry& entry, const std::string& key, const std::vector<std::string>& names) {
  const auto word = choiceOf(entry, key);
  if (!word) return {};
  for (llvm::StringRef rest = llvm::StringRef(word->text).split('$').second; !rest.empty();
       rest = rest.split('$').second) {
    const std::string name =
        rest.take_while([](char each) { return llvm::isAlnum(each) || each == '_'; }).str();
    if (!llvm::is_contained(names, name))
      throw Mistake{word->where, "'$" + name + "' is not one of: $" + llvm::join(names, ", $")};
  }
  return word->text;
}

void addCellAccess(Entry& entry, Catalog& catalog) {
  CellAccess access{codeOf(entry, "probe_rows", {"this"}), codeOf(entry, "probe_columns", {"this"}),
                    codeOf(entry, "probe_read", {"this", "row", "column"}),
                    codeOf(entry, "probe_write", {"this", "row", "column", "value"})};
  if ((access.rows + access.columns + access.read + access.write).empty()) return;
  if (access.rows.empty() || access.read.empty())
    throw Mistake{entry.where, "a class with probes needs both 'probe_rows' and 'probe_read'"};
  if (catalog.cellAccesses().size() == mostProbedClasses)
    throw Mistake{entry.where, "at most " + std::to_string(mostProbedClasses) +
                                   " entries can have 'probe_read'; let alike classes share one"};
  catalog.addCellAccess(std::move(access));
}

void addClass(Entry& entry, std::size_t library, Catalog& catalog) {
  ClassModel model{.element = extentOf(entry, "element").templateArgument,
                   .rows = extentOf(entry, "rows"),
                   .columns = extentOf(entry, "columns"),
                   .rowMajor = extentOf(entry, "row_major"),
                   .like = extentOf(entry, "like").templateArgument};
  if (const auto word = choiceOf(entry, "is")) {
    const auto kind = kindNamed(word->text);
    if (!kind) throw Mistake{word->where, "'" + word->text + "' is not a kind of class"};
    model.kind = *kind;
  }
  if (const auto tag = choiceOf(entry, "tag")) model.tag = tag->text;
  if (entry.words["class"].empty()) throw Mistake{entry.where, "'class' is missing"};
  for (const Word& name : entry.words["class"]) catalog.addClass(library, name.text, model);
  addCellAccess(entry, catalog);
}

/// Reads "cells|sequence data, dim = 0, ...".
void addParameters(const Word& list, CallModel& model) {
  llvm::SmallVector<llvm::StringRef> items;
  llvm::StringRef(list.text).split(items, ',', -1, false);
  for (const llvm::StringRef item : items) {
    if (item.trim() == "...") {
      model.variadic = true;
      continue;
    }
    auto [declared, fallback] = item.split('=');
    auto [kinds, name] = declared.trim().rsplit(' ');
    if (name.empty()) std::swap(kinds, name);
    Parameter parameter{.name = name.str()};
    llvm::SmallVector<llvm::StringRef> accepted;
    kinds.trim().split(accepted, '|', -1, false);
    for (const llvm::StringRef kind : accepted) parameter.accepts.push_back(kind.str());
    if (!fallback.empty() && fallback.trim().getAsDouble(parameter.fallback.emplace()))
      throw Mistake{list.where, "the default of '" + parameter.name + "' must be a number"};
    if (name.empty() || model.variadic)
      throw Mistake{list.where, "'args' lists names, and may end in '...'"};
    model.parameters.push_back(std::move(parameter));
  }
}

void addCall(Entry& entry, std::size_t library, Catalog& catalog) {
  static const std::pair<const char*, Form> forms[] = {{"function", Form::Function},
                                                       {"method", Form::Method},
                                                       {"constructor", Form::Constructor},
                                                       {"field", Form::Field}};
  bool named = false;
  for (const auto& [key, form] : forms) {
    if (entry.words[key].empty()) continue;
    named = true;
    CallModel model{.library = library, .form = form, .owners = textsOf(entry, "of")};
    for (const Word& list : entry.words["args"]) addParameters(list, model);
    ir::Function& function = model.function;
    // An entry for both a method and a function speaks of the function's first argument as `this`.
    if (form == Form::Function && !entry.words["method"].empty()) {
      model.parameters.insert(model.parameters.begin(), {.name = "this"});
      model.owners.clear();
    }
    if (form != Form::Function) function.variables.push_back({"this", 0});
    for (const Parameter& each : model.parameters) function.variables.push_back({each.name, 0});
    std::vector<std::string> names;
    for (const ir::Variable& each : function.variables) names.push_back(each.name);
    model.probeTruth = codeOf(entry, "probe_truth", names);
    model.probePredicted = codeOf(entry, "probe_predicted", names);
    if (model.probeTruth.empty() != model.probePredicted.empty())
      throw Mistake{entry.where, "'probe_truth' and 'probe_predicted' go together"};
    if (model.variadic) function.variables.push_back({"rest", 0});
    function.parameters = function.variables.size();
    function.body.op = ir::Op::Block;
    const auto add = [&](const Word& effect) {
      try {
        function.body.parts.push_back(parseEffect(effect.text, function));
      } catch (const EffectError& error) {
        throw Mistake{effect.where, error.what()};
      }
    };
    for (const Word& effect : entry.words["does"]) add(effect);
    if (const auto result = choiceOf(entry, "returns"))
      add(*result);
    else
      function.body.parts.push_back(
          {.op = form == Form::Constructor ? ir::Op::Local : ir::Op::Nothing});
    catalog.addCall(textsOf(entry, key), std::move(model));
  }
  if (!named) throw Mistake{entry.where, "name a 'function', 'method', 'constructor' or 'field'"};
}

void addLibrary(yaml::Node* root, llvm::SMLoc start, Catalog& catalog) {
  Entry entry = entryOf(
      root, start, {"version", "library", "modelled", "namespaces", "headers", "classes", "calls"});
  const auto version = choiceOf(entry, "version");
  if (!version || version->text != std::to_string(formatVersion))
    throw Mistake{version ? version->where : entry.where,
                  "this leakproof reads model files with 'version: 1'"};
  const auto name = choiceOf(entry, "library");
  if (!name) throw Mistake{entry.where, "'library' is missing"};
  for (const Word& header : entry.words["headers"])
    if (header.text.empty()) throw Mistake{header.where, "an empty header would match every file"};
  const auto modelled = choiceOf(entry, "modelled", {"true", "false"});
  const std::size_t library =
      catalog.addLibrary({name->text, textsOf(entry, "namespaces"), textsOf(entry, "headers"),
                          !modelled || modelled->text == "true"});
  for (Entry& each : entry.lists["classes"]) addClass(each, library, catalog);
  for (Entry& each : entry.lists["calls"]) addCall(each, library, catalog);
}

} // namespace

llvm::Error addModels(llvm::MemoryBufferRef file, Catalog& catalog) {
  llvm::SourceMgr sources;
  std::string firstError;
  sources.setDiagHandler(
      [](const llvm::SMDiagnostic& problem, void* kept) {
        auto& message = *static_cast<std::string*>(kept);
        if (message.empty())
          message = problem.getFilename().str() + ":" + std::to_string(problem.getLineNo()) + ":" +
                    std::to_string(problem.getColumnNo() + 1) + ": " + problem.getMessage().str();
      },
      &firstError);
  yaml::Stream stream(file, sources, false);
  try {
    for (yaml::Document& document : stream)
      addLibrary(document.getRoot(), llvm::SMLoc::getFromPointer(file.getBufferStart()), catalog);
  } catch (const Mistake& mistake) {
    sources.PrintMessage(mistake.where, llvm::SourceMgr::DK_Error, mistake.message);
  }
  if (firstError.empty()) return llvm::Error::success();
  return llvm::createStringError(llvm::inconvertibleErrorCode(), llvm::Twine(firstError));
}

llvm::Expected<Catalog> loadCatalog(const std::vector<std::string>& userFiles) {
  Catalog catalog;
  std::string fingerprint;
  const auto add = [&](llvm::MemoryBufferRef file) {
    fingerprint += llvm::utohexstr(llvm::xxHash64(file.getBuffer()));
    return addModels(file, catalog);
  };
  for (const std::string& path : userFiles) {
    auto file = llvm::MemoryBuffer::getFile(path);
    if (!file)
      return llvm::createStringError(file.getError(), "cannot read the model file '" + path +
                                                          "': " + file.getError().message());
    if ((*file)->getBufferSize() > largestFile)
      return llvm::createStringError(llvm::inconvertibleErrorCode(),
                                     "the model file '" + path + "' is over the limit of 4 MiB");
    // A comment may be in any encoding.
    const llvm::StringRef bytes = (*file)->getBuffer();
    const std::string text = llvm::json::isUTF8(bytes) ? bytes.str() : llvm::json::fixUTF8(bytes);
    if (llvm::Error error = add({text, path})) return error;
  }
  for (const BuiltIn& file : builtInModels())
    if (llvm::Error error = add({file.text, file.name})) return error;
  catalog.setFingerprint(std::move(fingerprint));
  return catalog;
}

} // namespace leakproof::models
