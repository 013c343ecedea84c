#include "checks/program/preamble.h"

#include "checks/program/background.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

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

void Preambles::noteParsed(const std::string& file, const PreambleText& text,
                           const std::vector<std::string>& instances) {
  if (!cache_.enabled() || text.whole.empty()) return;
  const Key key = keyOf(text, text.whole);
  if (cache_.isReserved(key) || stored(text, text.whole)) return;
  std::string lines;
  for (const std::string& name : instances) lines += "static_assert(sizeof(" + name + "), \"\");\n";
  cache_.writeRecord(sightingOf(key), {{}, lines});
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(file, status)) return;
  const std::lock_guard lock(mutex_);
  Wish& wish = wishes_.try_emplace(key, Wish{text}).first->second;
  wish.changed = std::max(wish.changed, status.getLastModificationTime());
}

const std::optional<Preamble>& Preambles::stored(const PreambleText& text,
                                                 const std::string& source) {
  const Key key = keyOf(text, source);
  return stored_.get(key, [&]() -> std::optional<Preamble> {
    cache_.await(key);
    Blob precompiled;
    std::optional<Record> record = cache_.readRecord(key, &precompiled);
    if (!record) return std::nullopt;
    return Preamble{precompiled, virtualPath(key), std::move(record->contents),
                    cache_.writeInputList(std::move(record->provenance.inputs))};
  });
}

// One that cannot be made is stored empty, so that no later run tries again.
Preamble Preambles::compile(const PreambleText& text, const std::string& source,
                            Inputs& inputs) const {
  const Key key = keyOf(text, source);
  const std::string instances = cache_.readRecord(sightingOf(key)).value_or(Record()).contents;
  Preamble preamble{{}, virtualPath(key), source + instances};
  const auto attempt = [&] {
    const ParseJob job{preamble.path, text.flags, {{preamble.path, preamble.text}}};
    preamble.precompiled = precompile(job, catalog_, inputs);
    return !preamble.precompiled.bytes.empty();
  };
  if (!attempt() && std::exchange(preamble.text, source) != source) attempt();
  return preamble;
}

const Preamble& Preambles::made(const PreambleText& text, const std::string& source) {
  const Key key = keyOf(text, source);
  return made_.get(key, [&] {
    Inputs inputs;
    Preamble preamble = compile(text, source, inputs);
    cache_.writeRecord(key, {{inputs}, preamble.text}, preamble.precompiled.bytes);
    preamble.inputList = cache_.writeInputList(std::move(inputs));
    const std::lock_guard lock(mutex_);
    madeKeys_.insert(key);
    return preamble;
  });
}

void Preambles::makeInBackground(unsigned jobs) {
  constexpr unsigned mostWorkers = 4;
  if (!mayWorkInBackground()) return;
  std::multimap<llvm::sys::TimePoint<>, Key, std::greater<>> latestFirst;
  for (const auto& [key, wish] : wishes_) latestFirst.emplace(wish.changed, key);
  std::vector<const PreambleText*> texts;
  std::vector<Reservation> entries;
  std::vector<int> descriptors;
  for (const auto& [changed, key] : latestFirst) {
    if (entries.size() == std::min(workerCount(jobs), mostWorkers)) break;
    std::optional<Reservation> entry = madeKeys_.contains(key) ? std::nullopt : cache_.reserve(key);
    if (!entry) continue;
    texts.push_back(&wishes_[key].text);
    descriptors.push_back(entries.emplace_back(std::move(*entry)).descriptor());
  }
  if (entries.empty()) return;
  // It makes no file, not even by pruning, so that the cache can be deleted while it runs.
  runInBackground(descriptors, [&] {
    forEachIndex(entries.size(), jobs, [&](std::size_t index) {
      Inputs inputs;
      const Preamble preamble = compile(*texts[index], texts[index]->whole, inputs);
      entries[index].fill({{std::move(inputs)}, preamble.text}, preamble.precompiled.bytes);
    });
  });
}

// Making one costs half as much again as a plain parse, so a first look at a file does not wait
// for it. That pays when units share it, and for a file that comes back edited and still has none.
const std::string* Preambles::worthMaking(const PreambleText& text) {
  const unsigned ofWhole = usersOf(text, text.whole);
  const unsigned ofShared = usersOf(text, text.shared);
  if (ofShared > 1 && ofShared > ofWhole) return &text.shared;
  const bool isBack = cache_.readRecord(sightingOf(keyOf(text, text.whole))).has_value();
  return ofWhole > 1 || isBack ? &text.whole : nullptr;
}

std::optional<Preamble> Preambles::obtain(const PreambleText& text) {
  if (!cache_.enabled() || text.whole.empty()) return std::nullopt;
  std::optional<Preamble> preamble;
  // The shared one is used rather than wait for the unit's own.
  if (cache_.isReserved(keyOf(text, text.whole))) preamble = stored(text, text.shared);
  if (!preamble) preamble = stored(text, text.whole);
  if (!preamble) preamble = stored(text, text.shared);
  if (!preamble)
    if (const std::string* source = worthMaking(text)) preamble = made(text, *source);
  return preamble && !preamble->precompiled.bytes.empty() ? preamble : std::nullopt;
}

} // namespace leakproof::program
