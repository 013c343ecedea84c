# leakproof's own evaluation library. A data set keeps one sample in each row.
version: 1
library: leakproof
headers: [/include/leakproof/]

classes:
  - {class: [Samples, Values], is: view}

calls:
  - {constructor: Samples, args: "cells|sequence x, in_columns = 0", returns: "in_columns ? transpose(x) : x"}
  - {constructor: Values, args: cells|sequence y, returns: flatten(y)}
  - {function: samplesInColumns, args: x, returns: transpose(x)}
  - {constructor: Dataset, args: "x, y, ...", does: [this.features = copy(x), this.targets = copy(y)]}
  - {constructor: Model, args: "name, learn, ...", does: this.learn = learn}
  - {function: copyRows, args: data,
     does: [let rows = nothing(), rows.x = data.features, rows.y = column(data.targets), rows.rows = iota(size(data.features))], returns: rows}

  # Splits. A share that the options give is not followed, since it moves no row to both sides.
  - {function: splitRows, args: "data, ...",
     does: ["let sides = partition(size(data.features), 0.2, 1, seeded(0))", "let n = floor(size(sides.0) * 0.75)", let split = nothing(),
            "split.train = slice(sides.0, 0, 0, n)", "split.dev = slice(sides.0, 0, n, size(sides.0) - n)", split.test = sides.1],
     returns: split}
  - {function: makeFolds, args: "data, ...",
     does: ["let order = permutation(size(data.features), seeded(0))", "let folds = filled(0, 0)", let fold = nothing(),
            "repeat(k, 5, fold.train = gather(order, 0, where(iota(size(order)) % 5 != k)),
                          fold.test = gather(order, 0, where(iota(size(order)) % 5 == k)), append(folds, fold))"], returns: folds}
  - {method: size, of: [Folds, view], returns: size(this)}
  - {method: "operator[]", of: [Folds, view], args: i, returns: "this[i]"}

  # A model is one step. It is handed the training rows alone, and knows besides what it captures.
  - {function: [crossValidate, majorityTest, permutationTest, seedSpread, testSetWear], args: "Dataset data, models, ...",
     does: "let open = is_array(data.reserved) ? all_but(data.reserved, size(data.features)) : nothing()",
     returns: "cross_validate(gather(data.features, 0, open), gather(data.targets, 0, open), 0, models)"}
  - {function: fit, args: "data, model, ...",
     does: "let open = is_array(data.reserved) ? all_but(data.reserved, size(data.features)) : nothing()",
     returns: "train(gather(data.features, 0, open), gather(data.targets, 0, open), model)"}
  - {function: scoreFitted, args: "data, models, ...",
     returns: "score(predict(models, gather(data.features, 0, data.reserved), 0), gather(data.targets, 0, data.reserved))"}
  - {constructor: SealedTestSet, args: "data, ...", does: this.data = data}
  - {method: score, of: SealedTestSet, args: "model, ...",
     returns: "score(predict(model, gather(this.data.features, 0, this.data.reserved), 0), gather(this.data.targets, 0, this.data.reserved))"}
  - {method: [score, pooled, band], args: ..., returns: copy(this)}
  - {function: [accuracy, confusionMatrix, classificationReport, multilabelReport, regressionReport, probabilityReport, rocAuc, countOutcomes],
     args: "cells|sequence truth, predicted, ...", returns: "score(predicted, truth)"}
  - {function: [describe, sentence, render], args: "result, ...", returns: copy(result)}
  - {function: operator<<, args: "stream out, x", does: "print(out, x)", returns: out}
