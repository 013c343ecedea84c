#include "tool/confirm/experiments/filter.h"

#include "tool/confirm/experiments/changes.h"
#include "tool/confirm/experiments/following.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace leakproof::confirm {

Filter::Filter(const Subject& subject, Site input, Indices heldOut, std::vector<Site> outputs)
    : subject_(subject), input_(std::move(input)), heldOut_(std::move(heldOut)),
      others_(allBut(heldOut_, input_.rows)), outputs_(std::move(outputs)),
      features_(input_.gather(subject.control(), input_.features)),
      dropped_(allBut(keptIn(subject.control(), upTo(features_.rows)), features_.rows)) {}

std::unique_ptr<Filter> Filter::find(const Subject& subject, const Site& input, const Site& fitted,
                                     const Indices& heldOut) {
  const probes::PipelineProbes& probes = subject.probes();
  std::vector<Site> outputs{fitted};
  if (!outputs[0] || outputs[0].rows > input.rows) outputs = {subject.siteOf(probes.pool)};
  if (!outputs[0] && !subject.hidesFolds())
    outputs = {subject.siteOf(probes.training), subject.siteOf(probes.heldOut)};
  if (isEmpty(input.features) || !std::ranges::all_of(outputs, &Site::operator bool))
    return nullptr;
  std::unique_ptr<Filter> filter(new Filter(subject, input, heldOut, std::move(outputs)));
  if (2 * filter->keptIn(subject.control(), filter->others_).size() <= filter->others_.size())
    return nullptr;
  return filter;
}

Filter::Contents Filter::contentsOfOutputs(const Records& records) const {
  Contents seen;
  for (const Site& site : outputs_)
    for (const Table table = site.gatherAny(records, site.features);
         const std::size_t row : upTo(table.rows))
      seen.emplace(table.bytesOf(row));
  return seen;
}

Indices Filter::keptIn(const Records& records, Indices rows) const {
  const Contents seen = contentsOfOutputs(records);
  std::erase_if(
      rows, [&](std::size_t row) { return !seen.contains(std::string(features_.bytesOf(row))); });
  return rows;
}

Orders Filter::recordingOutputs(Orders orders) const {
  for (const Site& site : outputs_) orders.record(site.probe());
  return orders;
}

/// Where no row is near the bound, one is put past it.
bool Filter::sparesAnOutlier() const {
  const std::optional<Orders> outlier = pushed(subject_, input_, {others_[0]}, Push::Up, true),
                              spread = pushed(subject_, input_, heldOut_, Push::Far, true);
  if (!outlier || !spread) return false;
  const auto keepsIt = [&](Orders orders) {
    const Records records =
        subject_.trials().run(recordingOutputs(orders.record(input_.probe())).stopOnceRecorded());
    const Table input = input_.gather(records, input_.features);
    return input.rows > 0 &&
           contentsOfOutputs(records).contains(std::string(input.bytesOf(others_[0])));
  };
  return !keepsIt(*outlier) && keepsIt(Orders(*outlier).add(*spread));
}

std::optional<std::string> Filter::test() const {
  const Indices kept = keptIn(subject_.control(), others_);
  for (const Push push : {Push::Middle, Push::Up}) {
    const std::optional<Orders> orders = pushed(subject_, input_, heldOut_, push, true);
    if (!orders) continue;
    const Indices now =
        keptIn(subject_.trials().run(recordingOutputs(*orders).stopOnceRecorded()), others_);
    if (now != kept && 2 * now.size() > kept.size())
      return fmt::format("which of the other rows are kept: {} rather than {}", now.size(),
                         kept.size());
  }
  if (sparesAnOutlier()) return "whether another row is dropped once it is made an outlier";
  return std::nullopt;
}

bool Filter::dropsRows() const {
  std::size_t rows = 0;
  for (const Site& site : outputs_) rows += site.rows;
  // A fit that changes a few rows, as one that fills gaps does, keeps their number.
  return !dropped_.empty() && rows + dropped_.size() <= input_.rows;
}

const Indices& Filter::heldOutPlaces() const {
  const std::scoped_lock guard(lock_);
  if (places_.empty()) places_ = heldOutRowsOf(subject_, outputs_.back());
  return places_;
}

/// The training rows that would not pass without the held-out ones give way to those that do.
void Filter::dropTrainingRows(Orders& closed, const Records& leaky, Random& random,
                              std::size_t trial) const {
  Orders hidden = closed;
  input_.move(hidden, input_.all, heldOut_, standInsFor(subject_, heldOut_.size(), others_, trial));
  const Contents passing =
      contentsOfOutputs(subject_.trials().run(recordingOutputs(hidden).stopOnceRecorded()));
  const Site& training = outputs_.front();
  const Table table = training.gather(leaky, training.features);
  Indices good, bad;
  for (const std::size_t row :
       allBut(outputs_.size() == 1 ? heldOutPlaces() : Indices(), training.rows))
    (table.rows && passing.contains(std::string(table.bytesOf(row))) ? good : bad).push_back(row);
  if (good.size() <= bad.size())
    throw Unmeasurable("without the held-out rows the fit drops most of the others");
  training.move(closed, training.all, bad,
                alikeOf(subject_, bad, good, training.classes(), random));
}

/// Each dropped row is held out as often as any other, in the place of one of its class.
void Filter::addDroppedRows(Orders& closed, const Records& leaky, Random& random) const {
  const Site& side = outputs_.back();
  Indices free = heldOutPlaces();
  random.shuffle(free);
  const double share = static_cast<double>(free.size()) / static_cast<double>(input_.rows);
  const Table labels = input_.gather(subject_.control(), input_.labels);
  const Table own = side.gather(leaky, side.labels);
  Indices sources(side.rows), places;
  for (const std::size_t row : dropped_) {
    const auto place = std::ranges::find_if(free, [&](std::size_t each) {
      return subject_.scoring().task() == Task::Regression ||
             isSame(own.row(each), labels.row(row));
    });
    if (random.uniform() >= share || place == free.end()) continue;
    sources[*place] = row;
    places.push_back(*place);
    free.erase(place);
  }
  side.write(closed, side.features, places, rowsOf(features_, sources));
  side.write(closed, side.labels, places, rowsOf(labels, sources));
}

std::pair<Records, Records> Filter::runPair(std::size_t trial) const {
  Numbers classes = input_.classes();
  const Numbers known = distinct(classes);
  if (subject_.probes().isSeries || !std::ranges::all_of(outputs_, [&](const Site& site) {
        return !isEmpty(site.labels) && std::ranges::includes(known, distinct(site.classes()));
      }))
    throw Unmeasurable("no probe could put the rows that this fit drops among the held-out ones; "
                       "keep the rows with their labels in a named container after it");
  // With the dropped rows in their places, the kept ones go on to the same sides.
  for (const std::size_t row : dropped_) classes[row] = NAN;
  Orders orders;
  input_.move(orders, input_.all, upTo(input_.rows), dealt(subject_, classes, trial));
  Records leaky = subject_.trials().run(subject_.untilReported(recordingOutputs(orders)));
  Random random = subject_.random(Stream::Change, trial);
  dropTrainingRows(orders, leaky, random, trial);
  addDroppedRows(orders, leaky, random);
  return {std::move(leaky), subject_.trials().run(subject_.untilReported(orders))};
}

} // namespace leakproof::confirm
