// The changes to rows that several experiments make.
#pragma once

#include "tool/confirm/experiments/subject.h"

#include <optional>

namespace leakproof::confirm {

/// A range or a median ignores a small change, and a minimum ignores a rise. Whole numbers may be
/// positions or keys, so they are pushed out of their range last, and the program may crash on it.
enum class Push : std::uint8_t { Up, Down, Middle, Far, WholeNumbers };

/// Gives `rows` the cells of rows of another class, with the numbers pushed. Nothing if there is no
/// column of that kind.
std::optional<Orders> pushed(const Subject& subject, const Site& site, const Indices& rows,
                             Push push, bool withLabels);

/// The row that each place gets: one of its class. One without a label stays where it is.
Indices dealt(const Subject& subject, const Numbers& classes, std::size_t trial);

/// Deals the rows out anew, also between two files. The same places are then held out, however the
/// split is made. A series keeps its order, and starts elsewhere. Throws Unmeasurable where that
/// would not give a new split.
Orders rearranged(const Subject& subject, std::size_t trial);
/// The same at another site than that of the loaded rows.
Orders rearranged(const Subject& subject, const Site& site, std::size_t trial);

/// `count` of the rows, each once as far as they last.
Indices standInsFor(const Subject& subject, std::size_t count, Indices rows, std::size_t trial);

/// For each of `rows`, one of `among` with its class, where there is one and the labels are
/// classes.
Indices alikeOf(const Subject& subject, const Indices& rows, const Indices& among,
                const Numbers& classes, Random& random);

/// The rows of both, one under the other. No rows if their widths differ.
Table stacked(Table first, const Table& second);
Table rowsOf(const Table& table, std::span<const std::size_t> rows);

} // namespace leakproof::confirm
