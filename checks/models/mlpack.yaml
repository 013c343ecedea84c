# mlpack 4. Since 4.7 the names of mlpack::data are also in mlpack; a model matches both.
version: 1
library: mlpack
namespaces: [mlpack, ens, cereal, rapidjson]
headers: [/mlpack.hpp, /mlpack/core/, /mlpack/core.hpp, /mlpack/methods/, /mlpack/base.hpp, /mlpack/config.hpp,
          /mlpack/prereqs.hpp, /mlpack/namespace_compat.hpp, /ensmallen.hpp, /ensmallen_bits/, /cereal/, /rapidjson/]

classes:
  - {class: [StandardScaler, MinMaxScaler, MaxAbsScaler, MeanNormalization, PCAWhitening, ZCAWhitening, ScalingModel], tag: scaler}
  - {class: [KFoldCV, SimpleCV, HyperParameterTuner], tag: folds}
  - {class: [FFN, RNN], tag: network}
  # These three go on from where they were when they are trained again.
  - {class: [NaiveBayesClassifier, Perceptron, HoeffdingTree], tag: online}
  # Some of these start from their last solution, but converge to one that does not depend on it.
  - {class: [LinearRegression, LogisticRegression, SoftmaxRegression, LinearSVM, DecisionTree, DecisionTreeRegressor,
             RandomForest, AdaBoost, LARS, BayesianLinearRegression], tag: learner}
  - {class: [Imputer, StringEncoding], element: template 0}
  - {class: [MeanImputation, MedianImputation], tag: average}
  - {class: TfIdfEncodingPolicy, tag: frequencies}
  - {class: [NeighborSearch, LSHSearch, RASearch], tag: neighbours}

calls:
  # Files and chance.
  - {function: Load, args: "sequence names, cells target, ...", returns: "load(target, unknown(), 1)"}
  - {function: Load, args: "text name, cells target, bool fatal, bool transposes, ...", returns: "load(target, name, transposes)"}
  - {function: Load, args: "text name, cells target, DatasetMapper info, fatal, transposes", returns: "load(target, name, transposes)"}
  - {function: [Load, LoadARFF], args: "text name, text label, target, ...", returns: "load(target, name, 1)"}
  - {function: [Load, LoadARFF], args: "text name, target, ...", returns: "load(target, name, 1)"}
  - {function: Save, args: "text name, text label, x, ...", returns: "save(name, x)"}
  - {function: Save, args: "text name, x, ...", returns: "save(name, x)"}
  - {function: RandomSeed, args: value, does: global_engine() = seeded(value)}
  - {function: RandInt, args: limit, returns: floor(draw() * limit)}
  - {function: RandInt, args: "low, limit", returns: low + floor(draw() * (limit - low))}
  - {function: Random, args: "low = 0, high = 1", returns: low + draw() * (high - low)}
  - {function: RandBernoulli, args: p, returns: draw() < p}
  - {function: RandNormal, args: ..., returns: mix(draw())}
  - {function: MakeAlias, args: "alias, x, rows, columns, first = 0, ...",
     does: "alias = copy(fold(slice(flatten(x), 0, first, rows * columns), rows, columns, 0))"}
  - {function: ShuffleData, args: "x, y, x1, y1",
     does: ["let order = permutation(size(x, 1))", "x1 = gather(x, 1, order)", "y1 = gather(y, 1, order)"]}
  - {function: ShuffleData, args: "x, y, w, x1, y1, w1",
     does: ["let order = permutation(size(x, 1))", "x1 = gather(x, 1, order)", "y1 = gather(y, 1, order)", "w1 = gather(w, 1, order)"]}

  # Splits. The share is that of the held-out part. A field keeps one sample in each element.
  - {function: [Split, StratifiedSplit], args: "cells x, cells y, cells x1, cells x2, cells y1, cells y2, number share, shuffles = 1",
     does: ["let sides = partition(size(x, 1), share, shuffles)",
            "x1 = gather(x, 1, sides.0)", "x2 = gather(x, 1, sides.1)", "y1 = gather(y, 1, sides.0)", "y2 = gather(y, 1, sides.1)"]}
  - {function: Split, args: "cells x, cells y, cells w, x1, x2, y1, y2, w1, w2, number share, shuffles = 1",
     does: ["let sides = partition(size(x, 1), share, shuffles)",
            "x1 = gather(x, 1, sides.0)", "x2 = gather(x, 1, sides.1)", "y1 = gather(y, 1, sides.0)", "y2 = gather(y, 1, sides.1)",
            "w1 = gather(w, 1, sides.0)", "w2 = gather(w, 1, sides.1)"]}
  - {function: Split, args: "cells x, cells x1, cells x2, number share, shuffles = 1",
     does: ["let sides = partition(size(x, 1), share, shuffles)", "x1 = gather(x, 1, sides.0)", "x2 = gather(x, 1, sides.1)"]}
  - {function: Split, args: "cells x, cells y, number share, shuffles = 1, ...",
     does: ["let sides = partition(size(x, 1), share, shuffles)", let parts = nothing(),
            "parts.0 = gather(x, 1, sides.0)", "parts.1 = gather(x, 1, sides.1)",
            "parts.2 = gather(y, 1, sides.0)", "parts.3 = gather(y, 1, sides.1)"],
     returns: parts}
  - {function: Split, args: "cells x, number share, shuffles = 1",
     does: ["let parts = partition(size(x, 1), share, shuffles)", "parts.0 = gather(x, 1, parts.0)", "parts.1 = gather(x, 1, parts.1)"],
     returns: parts}
  - {function: Split, args: "field x, field y, x1, y1, x2, y2, number share, shuffles = 1",
     does: ["let sides = partition(size(x), share, shuffles)",
            "x1 = gather(x, 0, sides.0)", "x2 = gather(x, 0, sides.1)", "y1 = gather(y, 0, sides.0)", "y2 = gather(y, 0, sides.1)"]}
  - {function: Split, args: "field x, field x1, field x2, number share, shuffles = 1",
     does: ["let sides = partition(size(x), share, shuffles)", "x1 = gather(x, 0, sides.0)", "x2 = gather(x, 0, sides.1)"]}
  - {function: Split, args: "field x, field y, number share, shuffles = 1",
     does: ["let sides = partition(size(x), share, shuffles)", let parts = nothing(),
            "parts.0 = gather(x, 0, sides.0)", "parts.1 = gather(x, 0, sides.1)",
            "parts.2 = gather(y, 0, sides.0)", "parts.3 = gather(y, 0, sides.1)"],
     returns: parts}
  - {function: Split, args: "field x, number share, shuffles = 1",
     does: ["let parts = partition(size(x), share, shuffles)", "parts.0 = gather(x, 0, parts.0)", "parts.1 = gather(x, 0, parts.1)"],
     returns: parts}

  # Codes, which are no fit.
  - {function: NormalizeLabels, args: "labels, codes, mapping", does: [codes = mix(labels), mapping = column(distinct(labels))]}
  - {function: RevertLabels, args: "codes, mapping, labels", does: labels = mix(codes)}
  - {function: OneHotEncoding, args: "labels, result", does: "result = repeated(transpose(column(mix(labels))), unknown(), 1)"}
  - {function: OneHotEncoding, args: "x, result, DatasetMapper info", does: result = mix(x)}
  - {function: OneHotEncoding, args: "x, which, result", does: result = mix(x)}
  - {function: Binarize, args: "x, result, bound", does: result = x > bound}
  - {function: Binarize, args: "x, result, bound, i", does: [result = x, "slice(result, 0, i, 1) = slice(x, 0, i, 1) > bound"]}

  # Fits.
  - {method: Fit, of: scaler, args: x, does: this = fit(x)}
  - {method: [Transform, InverseTransform], of: scaler, args: "x, result", does: "result = apply(this, x)"}
  - {method: Impute, of: [holding-average, average], args: "x, missing, i, by_column = 1",
     does: ["ref line = slice(x, !by_column, i, 1)", "line = apply(fit(line), line)"]}
  - {method: Impute, args: ...}
  - {method: Encode, of: holding-frequencies, args: "texts, result, ...",
     does: "result = filled(apply(fit(texts), texts), unknown())"}
  - {method: Encode, of: StringEncoding, args: "texts, result, ...", does: "result = filled(mix(texts), unknown())"}
  - {method: Apply, of: [PCA, KernelPCA], args: "cells x, cells result, cells values, cells axes, ...",
     does: [let learned = fit(x), "values = filled(learned, size(x, 0), 1)", "axes = filled(learned, size(x, 0), size(x, 0))",
            "result = apply(learned, x)"]}
  - {method: Apply, of: [PCA, KernelPCA, Radical], args: "cells x, cells result, ...", does: "result = apply(fit(x), x)", returns: unknown()}
  - {method: Apply, of: [PCA, KernelPCA], args: "x, ...", does: "x = apply(fit(x), x)", returns: unknown()}
  - {method: Apply, of: AMF, args: "x, rank, basis, codes",
     does: [let learned = fit(x), "basis = filled(learned, size(x, 0), rank)", "codes = apply(learned, x)"], returns: unknown()}
  - {method: Apply, of: [RandomizedSVD, RandomizedBlockKrylovSVD], args: "x, u, s, v, ...",
     does: [let learned = fit(x), "u = filled(learned, size(x, 0), size(x, 0))", "s = filled(learned, size(x, 0), 1)",
            "v = transpose(apply(learned, x))"]}
  - {constructor: [RandomizedSVD, RandomizedBlockKrylovSVD], args: "cells x, u, s, v, ...",
     does: [let learned = fit(x), "u = filled(learned, size(x, 0), size(x, 0))", "s = filled(learned, size(x, 0), 1)",
            "v = transpose(apply(learned, x))"]}
  - {method: Apply, of: QUIC_SVD, args: "x, u, v, s, ...",
     does: [let learned = fit(x), "u = filled(learned, size(x, 0), size(x, 0))", s = u, "v = transpose(apply(learned, x))"]}
  - {method: [ItemMean, ItemStdDev, ItemMin, ItemMax, Scale, EigenValues], of: scaler, returns: "filled(this, unknown(), 1)"}
  - {method: EigenVectors, of: scaler, returns: "filled(this, unknown(), unknown())"}
  - {function: Center, args: "x, result", does: "result = x - reduce(x, 1)"}
  - {constructor: [NCA, LMNN], args: "cells x, cells y, ...", returns: "fit(x, y)"}
  - {method: LearnDistance, args: "cells x, cells y, cells result, ...", does: "result = filled(fit(x, y), size(x, 0), size(x, 0))"}
  - {method: LearnDistance, args: "result, ...", does: "result = filled(this, unknown(), unknown())"}
  - {method: Cluster, of: KMeans, args: "x, k, Row groups, Mat centres, ...",
     does: [let learned = fit(x), "centres = filled(learned, size(x, 0), k)", "groups = apply(learned, reduce(x, 0))"]}
  - {method: Cluster, of: KMeans, args: "x, k, Row groups, ...", does: "groups = apply(fit(x), reduce(x, 0))"}
  - {method: Cluster, of: KMeans, args: "x, k, centres, ...", does: "centres = filled(fit(x), size(x, 0), k)"}
  - {method: Cluster, args: "x, Row groups, ...", does: "groups = apply(fit(x), reduce(x, 0))", returns: unknown()}
  - {method: Train, of: [GMM, DiagonalGMM, SparseCoding, LocalCoordinateCoding], args: "x, ...", does: this = fit(x), returns: unknown()}
  - {constructor: [SparseCoding, LocalCoordinateCoding], args: "cells x, ...", returns: fit(x)}
  - {method: Encode, args: "x, codes", does: "codes = apply(this, x)"}
  - {method: Classify, of: [GMM, DiagonalGMM], args: "x, groups", does: "groups = apply(this, reduce(x, 0))"}
  - {function: ColumnCovariance, args: "x, ...", returns: "product(x, transpose(x))"}

  # Nearest neighbours are positions in the reference set.
  - {constructor: neighbours, args: "cells x, ...", does: this.reference = x}
  - {method: Train, of: neighbours, args: "cells x, ...", does: this.reference = x}
  - {method: Search, of: neighbours, args: "cells x, k, positions, distances, ...",
     does: ["let all = product(transpose(this.reference), x)", "positions = repeated(arg_extreme(all, 0), k, 1)",
            "distances = repeated(reduce(all, 0), k, 1)"]}
  - {method: Search, of: neighbours, args: "k, positions, distances, ...",
     does: ["let all = product(transpose(this.reference), this.reference)", "positions = repeated(arg_extreme(all, 0), k, 1)",
            "distances = repeated(reduce(all, 0), k, 1)"]}

  # Training.
  - {constructor: [learner, online], args: "cells x, DatasetMapper info, cells y, ...", returns: "train(x, y)"}
  - {constructor: [learner, online], args: "cells x, cells y, ...", returns: "train(x, y)"}
  - {method: Train, of: NaiveBayesClassifier, args: "x, cells y, classes, keeps, ...", does: "this = train(x, y, keeps ? this : 0)"}
  - {method: Train, of: RandomForest, args: "x, cells y, classes, integer trees, leaf, gain, depth, keeps, ...",
     does: "this = train(x, y, keeps ? this : 0)", returns: unknown()}
  # Early stopping picks an epoch by whatever its function scores.
  - {constructor: EarlyStopAtMinLossType, args: "function watch, ...", does: this.watch = watch}
  - {method: Train, of: network, args: "x, y, optimiser, EarlyStopAtMinLossType stop, ...",
     does: [let best = mix(0), "repeat(epoch, many(), this = train(x, y, this), best = least(best, invoke(stop.watch)))"]}
  - {method: Train, of: network, args: "x, y, optimiser, first, EarlyStopAtMinLossType stop, ...",
     does: [let best = mix(0), "repeat(epoch, many(), this = train(x, y, this), best = least(best, invoke(stop.watch)))"]}
  - {method: Train, of: network, args: "x, y, optimiser, first, second, EarlyStopAtMinLossType stop, ...",
     does: [let best = mix(0), "repeat(epoch, many(), this = train(x, y, this), best = least(best, invoke(stop.watch)))"]}
  - {method: Train, of: [network, online], args: "cells x, DatasetMapper info, y, ...", does: "this = train(x, y, this)"}
  - {method: Train, of: [network, online], args: "cells x, y, ...", does: "this = train(x, y, this)", returns: unknown()}
  - {method: Train, of: learner, args: "cells x, DatasetMapper info, y, ...", does: "this = train(x, y)", returns: unknown()}
  - {method: Train, of: learner, args: "cells x, cells y, ...", does: "this = train(x, y)", returns: unknown()}
  - {method: Reset, args: ..., does: this = mix(0)}
  - {method: [Parameters, Beta, Omega, Weights], of: [learner, online, network], returns: this}

  # Predicting and scoring.
  - {method: Predict, of: RNN, args: "x, result, ...", does: "result = mix(reduce(x, 0), this)"}
  - {method: Predict, of: LARS, args: "x, cells result, by_column", does: "result = predict(this, x, by_column)"}
  - {method: Classify, args: "x, cells result, cells chances, ...",
     does: ["let all = predict(this, x, 1)", result = all, "chances = filled(all, unknown())"]}
  - {method: [Classify, Predict, Forward], of: [learner, online, network], args: "cells x, cells result, ...",
     does: "result = filled(predict(this, x, 1), 1)"}
  - {method: [Classify, Predict], args: "x, number result, chances, ...", does: ["result = predict(this, x)", chances = result]}
  - {method: [Classify, Predict], args: "x, ...", returns: "predict(this, x)"}
  - {method: [ComputeAccuracy, ComputeError, RMSE, Evaluate], of: [learner, online, network], args: "cells x, cells y, ...",
     returns: "score(predict(this, x, 1), y)"}
  - {function: Evaluate, args: "model, cells x, cells y", returns: "score(predict(model, x, 1), y)"}
  - {function: Evaluate, args: "cells a, cells b", returns: "score(a, b)"}
  - {method: [Forward, Evaluate], args: "cells a, cells b", returns: "score(a, b)"}
  - {function: ConfusionMatrix, args: "predicted, y, counts, classes", does: "counts = filled(score(predicted, y), classes, classes)"}

  # Cross-validation and tuning.
  - {constructor: folds, args: "number k, cells x, DatasetMapper info, cells y, ...", does: [this.x = x, this.y = y]}
  - {constructor: folds, args: "number k, cells x, cells y, ...", does: [this.x = x, this.y = y]}
  - {method: [Evaluate, Optimize], of: folds, args: ..., does: "this.score = cross_validate(this.x, this.y, 1)", returns: copy(this.score)}
  - {method: BestObjective, returns: copy(this.score)}
  - {method: [Model, BestModel], of: folds, returns: "train(this.x, this.y)"}
  - {method: [Shuffle, Optimizer, StepSize, RelativeDelta, MinDelta], of: folds, args: ...}
