// Effects of files, streams and chance.
#include "checks/lineage/files.h"
#include "checks/lineage/marks.h"

namespace leakproof::lineage {
namespace {

/// The role that a file's name hints at, and the name.
std::pair<Id, std::string_view> aboutFile(Domain& d, Value name) {
  std::optional<Role> role;
  for (const Id word : dataOf(name).names) {
    const std::string& text = d.textOf(word);
    const Role own = meaningOf(text.substr(text.find_last_of("/\\") + 1)).role;
    if (own != Role::None) role = role.value_or(own) == own ? own : Role::None;
  }
  return {role.value_or(Role::None) == Role::None ? 0 : d.naming(*role, Evidence::Hint, ""),
          fileNameIn(d, name)};
}

/// The loop, if its own function opens the file by a name, so that it starts at the first row.
const ir::Node* readerOf(const Trace& trace, const Table& file, Id loop) {
  Id opening = file.site;
  while (opening && !trace.sites[opening].function) opening = trace.sites[opening].caller;
  const bool isOwn = trace.sites[opening].caller == trace.sites[loop].caller;
  return isOwn && isWholeName(file.name) ? trace.sites[loop].node : nullptr;
}

/// A stream's number is how many loops were open when it was.
Operand open(const Use& use) {
  const auto [hint, name] = aboutFile(use.d, use.number(0));
  // A file that a row names is part of that row.
  if (std::ranges::any_of(cellsOf(use.number(0)), &Cell::loops))
    return {use.d.make(Data{.term = anyTerm, .cells = use.number(0)->cells})};
  const Cell cell = use.in.cellOfTable({.site = use.has(0) ? use.d.site() : 0,
                                        .file = use.has(0) ? use.d.depth + 1 : 1,
                                        .name = name,
                                        .isStream = true,
                                        .isOneOfSeveral = dataOf(use.number(0)).loops != 0},
                                       hint);
  return {
      use.d.make(Data{.flags = Data::Stream, .term = anyTerm, .cells = use.d.make(Cells{cell})})};
}

Value textOf(const Use& use, std::size_t i) {
  Value text = use.value(i);
  // `strsep` takes a pointer to the pointer.
  for (int hop = 0; hop < 2 && dataOf(text).hasTargets; ++hop)
    text = use.in.load(use.in.dereference(text));
  return use.d.flatten(text);
}

Operand next(const Use& use) { return {readFrom(use, textOf(use, 0))}; }

/// A line before the rows may name their columns.
Operand readLine(const Use& use) {
  const Value line = next(use).value;
  return {hasData(line)
              ? line
              : marked(use.d, line, use.d.sets.of({markOf(use.d, Statistic::Header, 0)}))};
}

Value asBytes(const Use& use, Value read) {
  for (const Cell& cell : cellsOf(read))
    use.d.trace.tables[use.d.rowSets[cell.rows].table].isBytes = true;
  return read;
}

/// A parser that works on a buffer shows no rows. They are those of the loop that asks it for
/// numbers.
Operand parse(const Use& use) {
  const Value number = readFrom(use, textOf(use, 0));
  const auto bytes = std::ranges::find_if(cellsOf(number), [&](const Cell& cell) {
    const RowSet& rows = use.d.rowSets[cell.rows];
    return use.d.trace.tables[rows.table].isBytes && rows.evidence <= Evidence::Hint;
  });
  if (bytes == cellsOf(number).end() || !use.d.depth) return {number};
  const RowSet& rows = use.d.rowSets[bytes->rows];
  const Table& file = use.d.trace.tables[rows.table];
  // The loop of a menu, around the whole load, is none over rows.
  const unsigned depth = use.d.trace.tables[file.file].file - 1;
  if (depth >= use.d.depth) return {number};
  Cell cell = use.in.cellOfTable({use.in.loopAt(depth), ~Id{}, file.name},
                                 rows.named ? use.d.naming(rows.role, Evidence::Hint, "") : 0);
  cell.loops = Mask{1} << depth;
  return {
      use.d.make(Data{.term = anyTerm, .loops = number->loops, .cells = use.d.make(Cells{cell})})};
}

Operand read(const Use& use) {
  return dataOf(textOf(use, 0)).is(Data::Stream) ? next(use) : parse(use);
}

void readInto(const Use& use, Value pointer, Value value, bool isBlock) {
  Operand place = use.in.dereference(pointer);
  if (isBlock && !orEmpty(place.route).steps.empty() &&
      !std::ranges::any_of(cellsOf(value), &Cell::loops))
    return use.in.modify(place, [&](Value old) { return use.d.join(old, value); });
  // What is read owes nothing to what the variable held.
  for (const Id target : place.targets) use.in.memory[target].readAt = 0;
  use.in.store(place, value);
}

Operand readAllInto(const Use& use) {
  const Value value = read(use).value;
  for (const auto& [name, part] : fieldsOf(use.value(1)))
    readInto(use, use.in.load(use.in.field(use[1], name)), value, false);
  return {use.in.anything()};
}

Operand readBytes(const Use& use) {
  readInto(use, use.value(1),
           asBytes(use, readFrom(use, textOf(use, 0), use.constant(2).value_or(99) > 8)), true);
  return {};
}

Operand nextToken(const Use& use) {
  Id& object = use.in.library.lastText;
  if (!object) object = use.in.memory.allocate(1);
  if (hasData(textOf(use, 0))) use.in.memory.set(object, textOf(use, 0));
  return {readFrom(use, use.in.memory.object(object).value)};
}

Operand print(const Use& use) {
  const std::size_t last = use.arguments.size() - 1;
  Operands parts{use[last]};
  for (const auto& [name, part] : fieldsOf(use.in.peek(use[last])))
    if (!isContainer(use.in.peek(use[last]))) parts.push_back(use.in.field(use[last], name));
  for (const Operand& part : parts) {
    if (last) writeRows(use.in, use.d.flatten(use.in.peek(use[0])), part);
    const Value value = use.in.peek(part);
    // What is written to a string stream can be read from it.
    if (const Value stream = use.in.peek(use[0]);
        last && hasData(value) && stream && !use.d.flatten(stream)->is(Data::Stream))
      use.in.modify(use[0],
                    [&](Value old) { return use.d.join(old, use.d.flatten(use.in.load(part))); });
    if (const Symbol* text = use.d.terms.symbol(dataOf(value).term);
        text && text->kind == Symbol::Text) {
      const Meaning& meaning = use.d.meaning(text->name);
      use.d.trace.speaksOfScores |= meaning.metric || meaning.folds;
      if (meaning.role != Role::None || meaning.metric) use.in.library.lastPrinted = meaning.role;
    }
    for (const Id id : dataOf(value).statistics)
      if (const Statistic& score = use.d.trace.statistics[id]; score.kind == Statistic::Score)
        if (auto& claims = use.d.trace.claims[score.rows];
            !std::ranges::count(claims, use.in.library.lastPrinted))
          claims.push_back(use.in.library.lastPrinted);
  }
  return {};
}

Operand fileNamed(const Use& use, std::size_t i) {
  if (const std::string_view text = fileNameIn(use.d, use.number(i)); !text.empty())
    return contentsOfFile(use.in, text);
  const Term name = dataOf(use.number(i)).term;
  if (!Terms::isKnown(name)) return {};
  const auto [entry, isNew] = use.in.library.savedFiles.try_emplace(name);
  if (isNew) entry->second = use.in.memory.allocate(1);
  return {nullptr, use.d.sets.of({use.in.memory.locationOf(entry->second)})};
}

Operand load(const Use& use) {
  Value table = use.in.load(fileNamed(use, 1));
  if (!hasData(table)) {
    const auto [hint, name] = aboutFile(use.d, use.number(1));
    Cell cell = use.in.cellOfTable({use.d.site(), 0, name}, hint);
    cell.layout = Cell::along(0, use.axis(2) != use.d.assumed.isTransposed);
    table = use.d.containerOf(use.d.make(Data{.term = anyTerm, .cells = use.d.make(Cells{cell})}));
  }
  use.in.store(use[0], table);
  return {use.in.anything()};
}

Operand draw(const Use& use) {
  return {
      use.d.make(Data{.flags = Data::Random, .term = anyTerm, .loops = use.in.innermostLoop()})};
}

Operand random(const Use& use) {
  Cells cells;
  if (use.d.assumed.generatesRows)
    cells.push_back(use.in.cellOfTable({.site = use.d.site(), .isGenerated = true}));
  for (Cell& cell : cells) cell.layout = Cell::along(0, use.d.assumed.isTransposed);
  return {use.d.containerOf(
      use.d.make(
          Data{.flags = Data::Random | Data::Dealt, .term = anyTerm, .cells = use.d.make(cells)}),
      isContainer(use.value(0)) ? anyTerm : dataOf(use.value(0)).term)};
}

Operand partition(const Use& use) {
  Value sides = nullptr;
  for (const Role role : {Role::Train, Role::Test}) {
    const Id rows =
        use.d.rowSets.narrow(use.d.cut(Hash()(std::pair(&use.in.modelCall(), role))),
                             {.kind = Selection::Name, .role = role, .evidence = Evidence::Hint});
    sides = use.d.withField(
        sides, use.d.nameOf(role == Role::Train ? "0" : "1"),
        use.d.containerOf(use.d.make(Data{.term = anyTerm, .numbers = use.d.sets.of({rows})})));
  }
  return {sides};
}

constexpr Effect all[] = {
    {"open", open},
    {"text_stream", [](const Use& use) { return Operand{textOf(use, 0)}; }},
    {"read_all", [](const Use& use) { return Operand{textOf(use, 0)}; }},
    {"read", read},
    {"read_line", readLine},
    {"read_byte", [](const Use& use) { return Operand{asBytes(use, next(use).value)}; }},
    {"token", next},
    {"parse", parse},
    {"next_token", nextToken},
    {"read_into", readAllInto},
    {"read_bytes", readBytes},
    {"print", print},
    {"load", load},
    {"save",
     [](const Use& use) {
       return use.in.store(fileNamed(use, 0), use.value(1)), Operand{use.in.anything()};
     }},
    {"saved", [](const Use& use) { return Operand{use.in.load(fileNamed(use, 0))}; }},
    {"draw", draw},
    {"random", random},
    {"partition", partition},
    {"global_engine", [](const Use&) { return Operand{}; }},
    {"noise_if_asked", [](const Use& use) { return use[0]; }},
};

} // namespace

/// The outermost loop since the file was opened is the one over its rows. What is read outside any
/// is a setting, unless it is a block.
Value readFrom(const Use& use, Value source, bool isBlock) {
  if (use.d.assumed.findsRowsLate)
    return use.d.depth || isBlock ? use.in.loaded() : use.in.unknown();
  const Mask innermost = use.in.innermostLoop();
  if (use.d.assumed.isTransposed && !dataOf(source).is(Data::Stream))
    source = use.d.mapCells(source, [&](Cell& cell) { cell.loops = cell.loops ? innermost : 0; });
  // What a lexer compares and adds up is letters, so a number that is parsed owes it nothing.
  if (!dataOf(source).is(Data::Stream) && readsCells(source))
    source = use.d.with(use.d.mapCells(source,
                                       [](Cell& cell) {
                                         cell.traits &= ~(Cell::Modelled | Cell::Compared);
                                         cell.fold = 0;
                                       }),
                        [](Data& data) { data.statistics = {}; });
  if (!dataOf(source).is(Data::Stream))
    return use.d.make(Data{.term = anyTerm,
                           .loops = innermost,
                           .cells = dataOf(source).cells,
                           .statistics = dataOf(source).statistics,
                           .marks = marksAmong(use.d, dataOf(source).marks, Statistic::Header)});
  Cells cells;
  for (const Cell& whole : cellsOf(source)) {
    const Id stream = use.d.rowSets[whole.rows].table;
    const Table& file = use.d.trace.tables[stream];
    // A fit that was saved comes back.
    if (const Value saved = use.in.peek(contentsOfFile(use.in, file.name));
        saved && saved->hasStatistics && !saved->hasCells)
      return use.d.make(Data{.term = anyTerm, .statistics = use.d.flatten(saved)->statistics});
    const bool isInLoop = use.d.depth >= file.file;
    if (whole.loops || whole.layout) cells.push_back(whole);
    if (whole.loops || whole.layout || (!isInLoop && !isBlock)) continue;
    Table table{isInLoop ? use.in.loopAt(file.file - 1) : use.d.site(), stream, file.name};
    if (isInLoop) table.reader = readerOf(use.d.trace, file, table.site);
    Cell cell = use.in.cellOfTable(table, whole.rows);
    if (isInLoop)
      cell.loops = use.d.assumed.isTransposed ? innermost : Mask{1} << (file.file - 1);
    else if (use.d.depth && file.name.empty())
      cell.loops = innermost; // A sound or an image, one for each iteration.
    else
      cell.layout = Cell::along(0, 0);
    cell.traits |= Cell::Wide;
    const Cells written = rowsInFile(use.in, file.name);
    for (const Cell& row : written)
      cells.push_back({use.d.rowSets.pick(row.rows, whole.rows), cell.loops, cell.layout,
                       row.traits, 0, row.fits});
    if (written.empty()) cells.push_back(cell);
  }
  if (cells.empty()) return use.in.unknown();
  return use.in.load(
      {use.d.make(Data{.term = anyTerm, .loops = innermost, .cells = use.d.make(cells)})});
}

Operand parsed(Interpreter& in, Value text) { return parse({in, in.d, {{text}}}); }

std::span<const Effect> inputEffects() { return all; }

} // namespace leakproof::lineage
