#include "checks/lineage/rowsets.h"

namespace leakproof::lineage {
namespace {

/// A longer chain ends in one cut that stands for all further ones.
constexpr unsigned longestChain = 8;

} // namespace

/// Rows keep their role in a helper that calls them something else. Only a part that was cut from
/// them takes another.
bool RowSets::takesName(Id rows, const Selection& name) const {
  const RowSet& set = sets_[rows];
  if (set.role == Role::None || name.evidence > set.evidence) return true;
  if (set.role == name.role)
    return name.evidence == set.evidence && outranks(name, rows) && name.variable != set.variable;
  const Id cut = firstCut(set.named, rows);
  if (name.evidence == Evidence::Hint)
    return set.evidence == Evidence::Hint && cut && hasCut(set.named, rows);
  const bool isPart =
      hasCut(set.named, rows) ||
      (cut && (set.role == Role::Train || selectionOf(cut).kind == Selection::Other));
  return name.evidence == set.evidence && (isPart || outranks(name, rows));
}

/// A loader may call all that it reads `train`. Its caller knows better.
bool RowSets::outranks(const Selection& name, Id rows) const {
  const Selection& known = selectionOf(sets_[rows].named);
  return known.evidence == Evidence::Name && !known.isField && name.callDepth < known.callDepth;
}

bool RowSets::hasCut(Id ancestor, Id rows) const {
  for (; sets_[rows].depth > sets_[ancestor].depth; rows = sets_[rows].parent)
    if (selectionOf(rows).isCut) return true;
  return false;
}

/// A range from 0 that is as long as the last one takes all of its rows.
bool RowSets::spans(const Selection& range, Id rows) const {
  if (range.kind != Selection::Range || terms_.constant(range.first) != 0) return false;
  for (; sets_[rows].depth; rows = sets_[rows].parent)
    if (const Selection& last = selectionOf(rows); last.kind == Selection::Range && last.isCut) {
      const auto rest =
          terms_.constant(terms_.add(terms_.add(last.last, last.first, -1), range.last, -1));
      return rest && std::abs(*rest) <= 1;
    }
  return false;
}

Id RowSets::narrow(Id rows, const Selection& selection) {
  if (spans(selection, rows)) return rows;
  const bool isName = selection.kind == Selection::Name;
  if (isName && (!takesName(rows, selection) || sets_[rows].depth > 2 * longestChain)) return rows;
  if (const Id named = sets_[rows].named;
      isName && named && sets_[rows].role != selection.role && !firstCut(named, rows)) {
    // One of several tables under one name is a part of those rows.
    if (selectionOf(named).callDepth == Selection::ofSeveral)
      rows = narrow(rows, {.kind = Selection::Other, .isCut = true});
    else
      for (; rows && sets_[rows].named == rows && sets_[rows].role != selection.role;
           rows = sets_[rows].parent)
        sets_[rows].isMisnamed = true;
  }
  const RowSet& parent = sets_[rows];
  // A part of a part is still a part.
  const unsigned sinceName = parent.depth - sets_[parent.named].depth;
  if (!isName && sinceName &&
      (selection.isCut ? sinceName >= (parent.named ? 2 : 4) && hasCut(parent.named, rows)
                       : sinceName > 1))
    return rows;
  const Id id = selections_.add(!isName && parent.depth >= longestChain
                                    ? Selection{.kind = Selection::Other, .isCut = true}
                                    : selection);
  for (Id each = rows; !isName && sets_[each].depth; each = sets_[each].parent)
    if (sets_[each].selection == id) return rows;

  const Id count = sets_.size();
  const Id narrowed = sets_.add({parent.table, rows, id});
  if (narrowed < count) return narrowed;
  RowSet& set = sets_[narrowed];
  set = {parent.table,    rows,           id, site_(), parent.depth + 1, parent.named, parent.role,
         parent.evidence, parent.variable};
  if (isName)
    std::tie(set.named, set.role, set.evidence, set.variable) =
        std::tuple(narrowed, selection.role, selection.evidence, selection.variable);
  return narrowed;
}

Id RowSets::pick(Id rows, Id numbers) {
  for (const Id step : chain(numbers)) {
    Selection selection = selectionOf(step);
    selection.variable = sets_[step].variable;
    if (selection.kind == Selection::Name) selection.name = 0;
    const Id count = sets_.size();
    rows = narrow(rows, selection);
    // The rows were chosen where their numbers were.
    if (rows >= count) sets_[rows].site = sets_[step].site;
  }
  return rows;
}

Few<Id, 8> RowSets::chain(Id rows) const {
  Few<Id, 8> steps(sets_[rows].depth);
  for (auto step = steps.rbegin(); step != steps.rend(); ++step, rows = sets_[rows].parent)
    *step = rows;
  return steps;
}

bool RowSets::isWithin(Id rows, Id ancestor) const {
  while (sets_[rows].depth > sets_[ancestor].depth) rows = sets_[rows].parent;
  return rows == ancestor;
}

Id RowSets::commonAncestor(Id a, Id b) const {
  while (sets_[b].depth && !isWithin(a, b)) b = sets_[b].parent;
  return b;
}

Id RowSets::firstCut(Id ancestor, Id rows) const {
  Id first = 0;
  for (; sets_[rows].depth > sets_[ancestor].depth; rows = sets_[rows].parent)
    if (selectionOf(rows).kind != Selection::Name) first = rows;
  return first;
}

} // namespace leakproof::lineage
