#include "checks/fix/length_walk.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace leakproof::fix::lengths {
namespace {

using ir::Operator;
using ir::TypeKind;

constexpr std::string_view onOtherRows = "depends on other rows than the one at hand";
constexpr std::string_view onCount = "depends on the number or the order of the rows";
constexpr std::string_view onFixedRows =
    "reaches rows by something other than the table's own size";

/// Numbers such as those in `n - 1` and `(low + high) / 2`, which are nobody's count of rows.
bool isSmall(const Value& value) {
  return value.number && *value.number >= 0 && *value.number <= 2;
}

/// Whether it could have been set to `1.0 / n` before the fit.
bool mayBeShare(const Value& value) {
  if (value.sort != Sort::Given) return false;
  if (!value.number) return true;
  const double whole = *value.number > 0 ? 1 / *value.number : 0;
  return whole > 2 && std::abs(whole - std::round(whole)) < 1e-3;
}

bool compares(Operator operation) {
  return operation >= Operator::Less && operation <= Operator::NotEqual;
}

Value placeless(Value value) {
  value.object = nullptr;
  value.isWhole = value.isOwnRow = false;
  value.along.reset();
  return value;
}

} // namespace

Sort join(Sort first, Sort second) {
  const auto [low, high] = std::minmax(first, second);
  if (low == high || low == Sort::Unset) return high;
  if (hasRows(high)) return Sort::Column;
  return high == Sort::Width ? Sort::Given : high == Sort::Data ? Sort::Data : Sort::Stale;
}

Value Walk::doubt(std::string_view clause) {
  if (!doubt_.empty()) return {};
  const std::string_view file = place_.first->files[place_.second.file];
  doubt_ = fmt::format("the {} {} ({}:{})", transforms() ? "transform" : "fit", clause,
                       file.substr(file.rfind('/') + 1), place_.second.line);
  return {};
}

Value Walk::unfollowed() {
  return doubt("does something that is not shown to suit any number of rows");
}

Object* Walk::create(const Value& first, const ir::Type* type) {
  Object& object = objects_.emplace_back(Object{placeless(first)});
  object.sweeps = passes_.size();
  object.branches = branches_;
  const TypeKind kind = type ? type->kind : TypeKind::Opaque;
  if (type && (type->reference || kind == TypeKind::View || kind == TypeKind::Shared)) {
    if (first.object || first.along) object.alias = first;
  } else if (kind == TypeKind::Pointer && !first.pointee && first.object) {
    // What a stored pointer leads to counts as a part of what stores it.
    object.held = pointerTo(partOf(first, {}));
  } else if (first.isWhole) {
    for (const auto& [name, each] : first.object->fields) {
      Object* copy = create(read(*each), nullptr);
      copy->alias = each->alias;
      object.fields[name] = copy;
    }
  }
  return &object;
}

Value Walk::read(Object& object) const {
  if (object.alias) return reread(*object.alias);
  Value value = object.held;
  for (const auto& [name, each] : object.fields)
    if (!each->alias) value.sort = join(join(value.sort, Sort::Given), read(*each).sort);
  value.object = &object;
  value.isWhole = true;
  return value;
}

Value Walk::reread(Value value) const {
  if (!value.object) return value;
  if (value.isWhole) {
    Value now = read(*value.object);
    now.along = value.along;
    now.isScalar |= value.isScalar;
    return now;
  }
  if (const Sort around = value.object->held.sort; !hasRows(around))
    value.sort = join(value.sort, around);
  return value;
}

Value Walk::field(const Value& record, const std::string& name) {
  // Each field of a table that is a record has an entry for each row.
  if (!record.isWhole || hasRows(record.object->held.sort))
    return {.sort = record.sort, .object = record.object, .isOwnRow = record.isOwnRow};
  Object& whole = *record.object;
  Object*& part = whole.fields[name];
  if (!part)
    part = &objects_.emplace_back(
        Object{{whole.held.sort}, whole.owner, whole.sweeps, whole.branches});
  return read(*part);
}

Value Walk::joined(const Value& first, const Value& second) {
  if (first.sort == Sort::Unset && !first.pointee && first.function.empty()) return second;
  if (second.sort == Sort::Unset && !second.pointee && second.function.empty()) return first;
  const auto target = [](const Value& value) {
    return value.pointee ? value.pointee->object : nullptr;
  };
  if (target(first) != target(second) || first.function != second.function) return unfollowed();
  Value value = first;
  value.sort = join(first.sort, second.sort);
  value.isOwnRow &= second.isOwnRow;
  value.isScalar &= second.isScalar;
  if (first.number != second.number) value.number.reset();
  if (first.along != second.along) value.along.reset();
  if (first.object != second.object) value.object = &several_;
  value.isWhole &= second.isWhole && first.object == second.object;
  return value;
}

void Walk::write(const Value& place, Value value) {
  if (!place.object) return;
  Object& object = *place.object;
  if (object.owner == Owner::Outside && transforms())
    doubt("changes something besides the table, so a second call may do something else");
  if (object.owner == Owner::Table && !transforms()) doubt("changes the table");
  if (object.owner == Owner::Outside &&
      (hasRows(value.sort) || (value.pointee && hasRows(value.pointee->sort))))
    doubt("keeps something for each row");
  for (std::size_t i = object.sweeps; i < passes_.size() && !place.isOwnRow; ++i) {
    if (transforms() && hasRows(object.held.sort)) doubt(onOtherRows);
    passes_[i].written.insert(&object);
  }
  // What a fit counts while it sweeps is a measure of this table.
  const bool isGathered = !transforms() && object.sweeps < passes_.size();
  if ((isGathered || steered_ > object.branches) && !hasRows(value.sort) &&
      !walksRows(value.sort)) {
    value.sort = join(value.sort, Sort::Data);
    value.number.reset();
  }

  if (place.isWhole && !place.along) {
    object.fields = create(value, nullptr)->fields;
    for (const auto& [name, each] : object.fields)
      std::tie(each->owner, each->sweeps) = std::tie(object.owner, object.sweeps);
    store(object, placeless(value));
  } else if (hasRows(place.sort)) {
    cellByCell(std::array{place, value});
  } else if (place.sort == Sort::Sample) {
    doubt(onFixedRows);
  } else if (const Sort sort = plain(value); !hasRows(object.held.sort) && &object != &several_) {
    store(object, {join(object.held.sort, sort)});
  }
}

void Walk::store(Object& object, const Value& value) {
  history_.emplace_back(&object, object.held);
  object.held = value;
}

void Walk::append(const Value& container, const Value& value) {
  const Sort sort = plain(value);
  if (!container.object) return;
  if (container.isOwnRow || container.object->sweeps >= passes_.size()) {
    if (hasRows(container.sort)) unfollowed();
    return write(partOf(container, {}), {sort});
  }
  Pass& pass = passes_.back();
  const bool isOnce = pass.grown.insert(container.object).second && !pass.hasSkipped &&
                      pass.branches == branches_ && container.sort == Sort::Unset;
  if (!container.isWhole || (transforms() && !isOnce))
    doubt(transforms() ? "may drop or repeat rows" : "keeps something for each row");
}

Sort Walk::plain(const Value& value) {
  if (value.sort <= Sort::Width) return Sort::Given;
  if (hasRows(value.sort) || value.sort == Sort::Appender) unfollowed();
  if (transforms() && value.sort != Sort::Data)
    doubt(value.sort == Sort::Sample  ? onFixedRows
          : value.sort == Sort::Stale ? onOtherRows
                                      : onCount);
  return Sort::Data;
}

Value Walk::pointerTo(const Value& value, Sort sort) {
  return {.sort = sort, .pointee = &pointees_.emplace_back(value)};
}

Value Walk::dereference(const Value& pointer) {
  if (pointer.sort == Sort::Appender) return pointer;
  if (!pointer.pointee) return partOf(pointer, {});
  if (pointer.sort == Sort::First) return rowAt(*pointer.pointee, {.number = 0});
  if (pointer.sort == Sort::Cursor) return rowAt(*pointer.pointee, {Sort::Position});
  if (pointer.sort == Sort::Last || pointer.sort == Sort::Stale) return doubt(onFixedRows);
  return reread(*pointer.pointee);
}

Value Walk::element(const Value& container, const Value& position) {
  if (container.sort == Sort::Appender) return container;
  if (container.sort == Sort::First) return rowAt(*container.pointee, position);
  if (walksRows(container.sort)) return doubt(onOtherRows);
  if (container.pointee) {
    const Value first = dereference(container);
    // As in `double* row = &rows[i][0]`, but not `Row* all = &rows[0]`.
    return hasRows(first.sort) ? unfollowed() : partOf(first, {&position, 1});
  }
  if (container.sort == Sort::Table && isMatrix_) return unfollowed();
  return hasRows(container.sort) ? rowAt(container, position) : partOf(container, {&position, 1});
}

Value Walk::rowAt(const Value& table, const Value& position) {
  Value row{Sort::Data, table.object};
  row.isOwnRow = position.sort == Sort::Position;
  if (position.number == 0 && transforms())
    row.sort = Sort::Sample;
  else if (!row.isOwnRow && position.number != 0 && (transforms() || position.sort != Sort::Share))
    doubt(onFixedRows);
  return row;
}

/// A part of something that has no entry for each row.
Value Walk::partOf(const Value& whole, Values positions) {
  if (walksRows(whole.sort) || whole.sort == Sort::Appender) return unfollowed();
  Value part{whole.sort, whole.object};
  part.isOwnRow = whole.isOwnRow;
  for (const Value& position : positions) {
    if (countsRows(position.sort)) doubt("pairs the rows with something that is not the table");
    if (plain(position) != Sort::Data) continue;
    if (transforms()) doubt("looks up a value that the fit may not have seen");
    part.sort = join(part.sort, Sort::Data);
  }
  return part;
}

Value Walk::binary(Operator operation, const Value& left, const Value& right) {
  if (left.pointee || right.pointee) return onPointers(operation, left, right);
  if (!transforms() && operation == Operator::Divide && right.sort == Sort::Given &&
      !isSmall(right))
    return doubt("divides by a number that may be the old count of rows");
  if (!transforms() && operation == Operator::Multiply &&
      ((left.sort == Sort::Data && mayBeShare(right)) ||
       (right.sort == Sort::Data && mayBeShare(left))))
    return doubt("multiplies by a number that may be one over the old count of rows");
  const auto isNumber = [](const Value& value) {
    return countsRows(value.sort) || value.sort <= Sort::Width;
  };
  if ((countsRows(left.sort) || countsRows(right.sort)) && isNumber(left) && isNumber(right))
    return onCounts(operation, left, right);
  return cellByCell(std::array{left, right});
}

Value Walk::onCounts(Operator operation, const Value& left, const Value& right) {
  const auto& [count, other] =
      countsRows(left.sort) ? std::tie(left, right) : std::tie(right, left);
  if (transforms()) {
    const bool asksIfEmpty =
        compares(operation) && count.sort != Sort::Position && other.number == 0;
    return asksIfEmpty ? Value{} : doubt(onCount);
  }
  const bool isRelative = countsRows(other.sort) || isSmall(other);
  if (compares(operation))
    return countsRows(other.sort) ||
                   (isSmall(other) && (count.sort != Sort::Share || operation >= Operator::Equal))
               ? Value{}
               : doubt(onFixedRows);
  const bool scales = operation == Operator::Multiply || operation == Operator::Divide;
  if (!isRelative && !scales) return doubt(onFixedRows);
  return {.sort = Sort::Share, .isScalar = true};
}

Value Walk::onPointers(Operator operation, const Value& left, const Value& right) {
  if (left.sort == Sort::Appender) return left;
  if (left.sort == Sort::Last && right.sort == Sort::First && operation == Operator::Subtract)
    return {.sort = Sort::Count, .isScalar = true};
  if (left.sort == Sort::First && operation == Operator::Add && !right.pointee) {
    if (right.sort == Sort::Count) return pointerTo(*left.pointee, Sort::Last);
    rowAt(*left.pointee, right);
    return right.number ? left : pointerTo(*left.pointee, Sort::Cursor);
  }
  if (walksRows(left.sort) || walksRows(right.sort)) return doubt(onFixedRows);
  if (compares(operation) || (left.pointee && right.pointee)) {
    const Sort sort = join(plain(left), plain(right));
    return {.sort = sort == Sort::Given && !compares(operation) ? Sort::Width : sort,
            .isScalar = true};
  }
  const auto& [pointer, offset] = left.pointee ? std::tie(left, right) : std::tie(right, left);
  return pointerTo(element(pointer, offset), pointer.sort);
}

/// Rows may meet rows, a number, or a vector that is laid along each of them.
Value Walk::cellByCell(Values operands) {
  Value result{.isScalar = true};
  const Value* rows = nullptr;
  for (const Value& each : operands) {
    if (hasRows(each.sort) && (!rows || each.sort == Sort::Table)) rows = &each;
    result.isScalar &= each.isScalar;
  }
  for (const Value& each : operands) {
    if (hasRows(each.sort)) continue;
    result.sort = join(result.sort, plain(each));
    if (rows && !each.isScalar && rows->along != 1 - subject_.axis)
      doubt("pairs the rows with something that is not the table");
  }
  return rows ? Value{rows->sort} : result;
}

} // namespace leakproof::fix::lengths
