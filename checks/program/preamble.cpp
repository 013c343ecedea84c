#include "checks/program/preamble.h"

#include <llvm/ADT/StringExtras.h>

namespace leakproof::program {
namespace {

std::string virtualPath(Key key) { return "/leakproof-virtual/" + llvm::utohexstr(key) + ".h"; }

} // namespace

Key Preambles::keyOf(const PreambleText& text, const std::string& source) const {
  std::vector<std::string> parts = text.flags;
  parts.insert(parts.end(), {"preamble", text.systemFolders, source});
  return cache_.key(parts);
}

Key Preambles::sightingOf(Key preamble) const {
  return cache_.key({"seen", virtualPath(preamble)});
}

bool Preambles::expect(const PreambleText& text) {
  const std::lock_guard lock(mutex_);
  if (text.whole != text.shared) ++users_[keyOf(text, text.whole)];
  return ++users_[keyOf(text, text.shared)] == 1;
}

unsigned Preambles::usersOf(const PreambleText& text, const std::string& source) {
  const std::lock_guard lock(mutex_);
  return source.empty() ? 0 : users_[keyOf(text, source)];
}

void Preambles::noteParsedWithout(const PreambleText& text,
                                  const std::vector<std::string>& instances) {
  std::string lines;
  for (const std::string& name : instances) lines += "static_assert(sizeof(" + name + "), \"\");\n";
  if (!text.whole.empty()) cache_.write(sightingOf(keyOf(text, text.whole)), lines);
}

// The record names the list of inputs, and the precompiled bytes are stored under that list's key:
// two runs at once cannot pair one's bytes with the other's inputs.
Key Preambles::bytesOf(const Preamble& preamble) const {
  return cache_.key({preamble.path, preamble.text, virtualPath(preamble.inputList)});
}

const std::optional<Preamble>& Preambles::stored(const PreambleText& text,
                                                 const std::string& source) {
  const Key key = keyOf(text, source);
  return stored_.get(key, [&]() -> std::optional<Preamble> {
    const std::optional<Record> record = cache_.readRecord(key);
    if (!record) return std::nullopt;
    Preamble preamble{
        {}, virtualPath(key), record->fields[0][0], record->provenance.inputLists.front()};
    const std::optional<Blob> bytes = cache_.read(bytesOf(preamble));
    if (!bytes) return std::nullopt;
    preamble.precompiled = *bytes;
    return preamble;
  });
}

// One that cannot be made is stored empty, so that no later run tries again.
const Preamble& Preambles::made(const PreambleText& text, const std::string& source) {
  const Key key = keyOf(text, source);
  return made_.get(key, [&] {
    const std::optional<Blob> instances = cache_.read(sightingOf(key));
    Preamble preamble{{}, virtualPath(key), source + std::string(instances.value_or(Blob()).bytes)};
    Inputs inputs;
    const auto compile = [&] {
      const ParseJob job{preamble.path, text.flags, {{preamble.path, preamble.text}}};
      preamble.precompiled = precompile(job, catalog_, inputs);
      return !preamble.precompiled.bytes.empty();
    };
    if (!compile() && std::exchange(preamble.text, source) != source) compile();
    preamble.inputList = cache_.writeInputList(std::move(inputs));
    cache_.write(bytesOf(preamble), preamble.precompiled.bytes);
    cache_.writeRecord(key, {{{}, {preamble.inputList}}, {{preamble.text}}});
    return preamble;
  });
}

// Making one costs half as much again as a plain parse, which a single look at a file, as in CI,
// never gets back. It pays when units share it, and for a file that comes back edited.
const std::string* Preambles::worthMaking(const PreambleText& text) {
  const unsigned ofWhole = usersOf(text, text.whole);
  const unsigned ofShared = usersOf(text, text.shared);
  if (ofShared > 1 && ofShared > ofWhole) return &text.shared;
  return ofWhole > 1 || cache_.read(sightingOf(keyOf(text, text.whole))) ? &text.whole : nullptr;
}

std::optional<Preamble> Preambles::obtain(const PreambleText& text) {
  if (!cache_.enabled() || text.whole.empty()) return std::nullopt;
  std::optional<Preamble> preamble = stored(text, text.whole);
  if (!preamble) preamble = stored(text, text.shared);
  if (!preamble)
    if (const std::string* source = worthMaking(text)) preamble = made(text, *source);
  return preamble && !preamble->precompiled.bytes.empty() ? preamble : std::nullopt;
}

} // namespace leakproof::program
