# mlpack 4. Since 4.7 the names of mlpack::data are also in mlpack; a model matches both.
version: 1
library: mlpack
namespaces: [mlpack, ens, cereal, rapidjson]
headers: [/mlpack/core/, /mlpack/methods/, /mlpack.hpp, /mlpack/core.hpp, /mlpack/prereqs.hpp,
          /ensmallen.hpp, /ensmallen_bits/, /cereal/, /rapidjson/]
samples: columns

classes:
  - {class: [StandardScaler, MinMaxScaler, MaxAbsScaler, MeanNormalization, PCAWhitening, ZCAWhitening, ScalingModel], tag: scaler}
  - {class: [KFoldCV, SimpleCV, HyperParameterTuner], tag: folds}
  - {class: [FFN, RNN], tag: network}
  - {class: [LinearRegression, LogisticRegression, SoftmaxRegression, LinearSVM, NaiveBayesClassifier, Perceptron,
             DecisionTree, DecisionTreeRegressor, RandomForest, AdaBoost, HoeffdingTree, LARS, BayesianLinearRegression],
     tag: learner}

calls:
  - {function: Load, args: "text name, target, ...", returns: "load(target, name, 1)"}
  - {function: Save, args: "text name, x, ...", returns: "save(name, x)"}
  - {function: RandomSeed, args: value, does: global_engine() = seeded(value)}
  - {function: RandInt, args: limit, returns: floor(draw() * limit)}
  - {function: RandInt, args: "low, limit", returns: low + floor(draw() * (limit - low))}
  - {function: [Random, RandNormal, RandBernoulli], args: ..., returns: draw()}

  - {function: [Split, StratifiedSplit], args: "cells x, cells y, cells x1, cells x2, cells y1, cells y2, number share, shuffles = 1",
     does: ["let n = size(x, 1)", let cut = n - floor(n * share), "let order = shuffles ? permutation(n) : iota(n)",
            "x1 = gather(x, 1, slice(order, 0, 0, cut))", "x2 = gather(x, 1, slice(order, 0, cut, n - cut))",
            "y1 = gather(y, 1, slice(order, 0, 0, cut))", "y2 = gather(y, 1, slice(order, 0, cut, n - cut))"]}
  - {function: Split, args: "cells x, cells x1, cells x2, number share, shuffles = 1",
     does: ["let n = size(x, 1)", let cut = n - floor(n * share), "let order = shuffles ? permutation(n) : iota(n)",
            "x1 = gather(x, 1, slice(order, 0, 0, cut))", "x2 = gather(x, 1, slice(order, 0, cut, n - cut))"]}
  - {function: [Split, StratifiedSplit], args: "cells x, cells y, number share, shuffles = 1, ...",
     does: ["let n = size(x, 1)", let cut = n - floor(n * share), "let order = shuffles ? permutation(n) : iota(n)", let parts = nothing(),
            "parts.0 = gather(x, 1, slice(order, 0, 0, cut))", "parts.1 = gather(x, 1, slice(order, 0, cut, n - cut))",
            "parts.2 = gather(y, 1, slice(order, 0, 0, cut))", "parts.3 = gather(y, 1, slice(order, 0, cut, n - cut))"],
     returns: parts}
  - {function: Split, args: "cells x, number share, shuffles = 1",
     does: ["let n = size(x, 1)", let cut = n - floor(n * share), "let order = shuffles ? permutation(n) : iota(n)", let parts = nothing(),
            "parts.0 = gather(x, 1, slice(order, 0, 0, cut))", "parts.1 = gather(x, 1, slice(order, 0, cut, n - cut))"],
     returns: parts}
  - {function: NormalizeLabels, args: "labels, codes, mapping", does: [codes = mix(labels), mapping = column(distinct(labels))]}

  - {method: Fit, of: scaler, args: x, does: this = fit(x)}
  - {method: [Transform, InverseTransform], of: scaler, args: "x, result", does: "result = apply(this, x)"}
  - {method: Apply, of: PCA, args: "cells x, cells result, ...", does: "result = apply(fit(x), x)"}
  - {method: Apply, of: PCA, args: "x, ...", does: "x = apply(fit(x), x)", returns: unknown()}

  - {constructor: learner, args: "cells x, cells y, ...", returns: "train(x, y)"}
  - {method: Train, of: learner, args: "cells x, cells y, ...", does: "this = train(x, y)"}
  - {method: [Classify, Predict], args: "cells x, cells result, ...", does: "result = predict(this, x, 1)"}
  - {method: [Classify, Predict], args: cells x, returns: "predict(this, x)"}
  - {method: [ComputeAccuracy, ComputeError], args: "x, y, ...", returns: "score(predict(this, x, 1), y)"}
  - {constructor: folds, args: "number k, cells x, cells y, ...", does: [this.x = x, this.y = y]}
  - {method: Evaluate, of: folds, args: ..., returns: "cross_validate(this.x, this.y, 1)"}
