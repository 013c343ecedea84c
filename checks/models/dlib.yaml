# dlib 19. Samples are the elements of a standard vector.
version: 1
library: dlib
namespaces: [dlib]
headers: [/dlib/algs.h, /dlib/array.h, /dlib/array/, /dlib/clustering.h, /dlib/clustering/, /dlib/cuda/, /dlib/data_io.h, /dlib/data_io/, /dlib/dnn.h,
          /dlib/dnn/, /dlib/geometry/, /dlib/global_optimization.h, /dlib/global_optimization/, /dlib/image_processing/,
          /dlib/image_transforms/, /dlib/matrix.h, /dlib/matrix/, /dlib/mlp.h, /dlib/optimization.h, /dlib/optimization/,
          /dlib/rand.h, /dlib/random_forest.h, /dlib/serialize.h, /dlib/statistics.h, /dlib/statistics/, /dlib/svm.h,
          /dlib/svm/, /dlib/svm_threaded.h, /dlib/threads/]

classes:
  - {class: matrix, is: matrix, element: template 0, rows: template 1, columns: template 2, row_major: 1}
  - {class: [matrix_exp, assignable_sub_matrix, assignable_sub_range_matrix, assignable_row_matrix, assignable_col_matrix], is: view}
  - {class: [array, std_vector_c], is: sequence, element: template 0}
  - {class: rand, is: engine}
  - {class: [vector_normalizer, vector_normalizer_pca, vector_normalizer_frobmetric], tag: normaliser}
  - {class: [running_stats, running_stats_decayed, running_covariance, running_scalar_covariance, discriminant_pca], tag: running}
  # These learn one sample at a time, and keep what they have learned.
  - {class: [svm_pegasos, rls, krls, kcentroid, mlp_kernel_1, mlp_kernel_c], tag: online}
  - {class: add_loss_layer, tag: network}

calls:
  # Making matrices.
  - {constructor: matrix, args: "integer rows, integer columns", returns: "filled(mix(0), rows, columns)"}
  - {constructor: matrix, args: integer n, returns: "filled(mix(0), n)"}
  - {constructor: matrix, args: sequence items, returns: items}
  - {method: set_size, args: "rows, columns", does: "this = filled(mix(0), rows, columns)"}
  - {method: set_size, of: matrix, args: n, does: "this = filled(mix(0), n)"}
  - {function: [zeros_matrix, ones_matrix], args: "rows, columns", returns: "filled(mix(0), rows, columns)"}
  - {function: [zeros_matrix, ones_matrix], args: like, returns: "filled(mix(0), size(like, 0), size(like, 1))"}
  - {function: uniform_matrix, args: "rows, columns, value", returns: "filled(value, rows, columns)"}
  - {function: uniform_matrix, args: value, returns: value}
  - {function: identity_matrix, args: integer n, returns: "filled(mix(0), n, n)"}
  - {function: [randm, gaussian_randm], args: "rows, columns, ...", returns: "random(rows, columns)"}
  - {function: linspace, args: "first, last, n", returns: "filled(same(last - first + 1, n) ? iota(n) + first : iota(n) * (last - first) / (n - 1) + first, 1)"}
  - {function: range, args: "first, last",
     returns: "filled(same(first > last, 1) || (same(last, 0) && !same(first, 0)) ? first - iota(first - last + 1) : iota(last - first + 1) + first, 1)"}
  - {function: range, args: "first, step, last", returns: "filled(same(first > last, 1) || (same(last, 0) && !same(first, 0)) ?
                      first - iota((first - last) / most(step, -step) + 1) * most(step, -step) : iota((last - first) / step + 1) * step + first, 1)"}
  - {function: mat, args: "pointer cells, rows, columns = 1", returns: "fold(cells, rows, columns, 1)"}
  - {function: [mat, vector_to_matrix], args: x, returns: "rank(x) == 1 ? column(x) : copy(x)"}
  - {function: [matrix_cast, tmp, sparse_to_dense], args: "x, ...", returns: copy(x)}
  - {function: [set_all_elements], args: "x, value", does: x = value}
  - {function: operator=, args: "matrix target, number value", does: target = value, returns: "next_block(target, value)"}
  - {function: "operator,", args: "state, value", returns: "next_block(state, value)"}

  # Sizes, cells and blocks.
  - {method: nr, function: num_rows, returns: "size(this, 0)"}
  - {method: nc, function: num_columns, returns: "size(this, 1)"}
  - {method: size, of: [matrix, view], returns: cells(this)}
  - {method: operator(), of: [matrix, view], args: "i, j", returns: "at(this, i, j)"}
  - {method: operator(), of: [matrix, view], args: i, returns: "at(this, i)"}
  - {method: begin, of: [matrix, view], returns: "begin(flatten(this, 1))"}
  - {method: end, of: [matrix, view], returns: "end(flatten(this, 1))"}
  - {method: size, of: sequence, returns: size(this)}
  - {method: begin, of: sequence, returns: begin(this)}
  - {method: end, of: sequence, returns: end(this)}
  - {method: push_back, of: sequence, args: value, does: "append(this, value)"}
  - {function: [rowm, set_rowm], args: "x, number i", returns: "slice(x, 0, i, 1)"}
  - {function: [colm, set_colm], args: "x, number j", returns: "slice(x, 1, j, 1)"}
  - {function: rowm, args: "x, i, n", returns: "slice(slice(x, 0, i, 1), 1, 0, n)"}
  - {function: colm, args: "x, j, n", returns: "slice(slice(x, 1, j, 1), 0, 0, n)"}
  - {function: [rowm, set_rowm], args: "x, positions", returns: "gather(x, 0, positions)"}
  - {function: [colm, set_colm], args: "x, positions", returns: "gather(x, 1, positions)"}
  - {function: subm_clipped, args: "x, i, j, rows, columns",
     returns: "slice(slice(x, 0, i, rows), 1, j, least(columns, size(x, 1) - j))"}
  - {function: [subm, set_subm], args: "x, i, j, rows, columns", returns: "slice(slice(x, 0, i, rows), 1, j, columns)"}
  - {function: [subm, set_subm], args: "x, rows, columns", returns: "gather(gather(x, 0, rows), 1, columns)"}
  - {function: remove_row, args: "x, i", does: [let rest = x, "erase(rest, i, 1, 0)"], returns: rest}
  - {function: remove_col, args: "x, j", does: [let rest = x, "erase(rest, j, 1, 1)"], returns: rest}
  - {function: join_cols, args: "a, b", returns: "join(a, b, 0)"}
  - {function: join_rows, args: "a, b", returns: "join(a, b, 1)"}
  - {function: flipud, args: x, returns: "copy(gather(x, 0, size(x, 0) - 1 - iota(size(x, 0))))"}
  - {function: fliplr, args: x, returns: "copy(gather(x, 1, size(x, 1) - 1 - iota(size(x, 1))))"}
  - {function: flip, args: x, does: "let all = gather(x, 0, size(x, 0) - 1 - iota(size(x, 0)))", returns: "copy(gather(all, 1, size(all, 1) - 1 - iota(size(all, 1))))"}
  - {function: removerc, args: "x, i, j", does: [let rest = x, "erase(rest, i, 1, 0)", "erase(rest, j, 1, 1)"], returns: rest}
  - {function: trans, args: x, returns: transpose(x)}
  - {function: reshape_to_column_vector, args: x, returns: "column(flatten(x, 1))"}
  - {function: reshape, args: "x, rows, columns", returns: "reshaped(x, rows, columns)"}
  - {function: diag, args: x, returns: "slice(x, 1, 0, 1)"}
  - {function: diagm, args: x, returns: diagonal(x)}
  - {method: swap, function: swap, args: other, does: "swap(this, other)"}

  # Cell by cell.
  - {function: [abs, acos, asin, atan, ceil, cos, cosh, cubed, exp, floor, log, log10, norm, real, imag, conj, reciprocal, round, round_zeros,
                sigmoid, sign, sin, sinh, sqrt, squared, tan, tanh, lowerm, upperm], args: "cells x, ...", returns: mix(x)}
  - {function: [pow, pointwise_pow], args: "cells x, other", returns: "mix(x, other)"}

  # Arithmetic. A statistic of a vector of samples is taken cell by cell.
  - {function: operator*, args: "cells a, cells b", returns: "product(a, b)"}
  - {function: pointwise_multiply, args: "a, b, c = 1, d = 1", returns: a * b * c * d}
  - {function: pointwise_divide, args: "a, b", returns: a / b}
  - {function: [min_pointwise, upperbound], args: "a, b", returns: "least(a, b)"}
  - {function: [max_pointwise, lowerbound], args: "a, b", returns: "most(a, b)"}
  - {function: [clamp, put_in_range], args: "cells x, low, high", returns: "least(most(x, low), high)"}
  - {function: scale_columns, args: "x, factors", returns: x * transpose(column(factors))}
  - {function: scale_rows, args: "x, factors", returns: x * column(factors)}
  - {function: dot, args: "a, b", returns: reduce(column(a) * column(b))}
  - {function: [sum, mean, variance, stddev, prod, length, length_squared, trace, det], args: x,
     returns: "rank(x) > 2 ? reduce(x, 0)[0] : reduce(x)"}
  - {function: [min, max], args: x, returns: extreme(x)}
  - {function: [index_of_min, index_of_max], args: x, returns: arg_extreme(x)}
  - {function: find_min_and_max, args: "x, low, high", does: [low = reduce(x), high = low]}
  - {function: sum_rows, args: x, returns: "reduce(x, 0)"}
  - {function: sum_cols, args: x, returns: "reduce(x, 1)"}
  - {function: [normalize, soft_max, reciprocal_max], args: x, returns: x / reduce(x)}
  - {function: covariance, args: cells x, returns: "filled(reduce(x), size(x, 1), size(x, 1))"}
  - {function: [inv, pinv, chol], args: "x, ...", returns: "filled(reduce(x), size(x, 1), size(x, 0))"}
  - {function: [svd, svd3], args: "x, u, w, v",
     does: ["v = filled(reduce(x), size(x, 1), size(x, 1))", w = v, "u = product(x, v)"]}
  - {constructor: eigenvalue_decomposition, args: x, returns: "filled(reduce(x), size(x, 0), size(x, 0))"}
  - {method: [get_pseudo_v, get_v, get_real_eigenvalues, get_eigenvalues], returns: copy(this)}

  # Files and chance. Each object in a file is kept under a name of its own.
  - {function: operator>>, args: "stream in, matrix target", does: "load(target, in, 0)", returns: in}
  - {function: operator<<, args: "stream out, x", does: "print(out, x)", returns: out}
  - {function: [serialize, deserialize], args: text name, returns: as_text(name)}
  - {function: operator<<, args: "proxy_serialize name, x", does: "save(name, x)", returns: name - 1}
  - {function: operator>>, args: "proxy_deserialize name, target", does: "load(target, name, 0)", returns: name - 1}
  - {function: load_libsvm_formatted_data, args: "name, x, y",
     does: [let all = nothing(), "load(all, name, 0)", "y = select(all, 1, 0)", "x = slice(all, 1, 1, size(all, 1) - 1)"]}
  - {function: load_mnist_dataset, args: "folder, x1, y1, x2, y2",
     does: [let all = nothing(), "load(all, unknown(), 0)", "y1 = select(all, 1, 0)", "x1 = slice(all, 1, 1, 784)",
            "load(all, unknown(), 0)", "y2 = select(all, 1, 0)", "x2 = slice(all, 1, 1, 784)"]}
  - {function: fix_nonzero_indexing, args: x}
  - {function: [split], args: "text line, ...", returns: "read_all(text_stream(line))"}
  - {function: [string_cast], args: text, returns: parse(text)}
  - {constructor: rand, args: seed, returns: seeded(seed)}
  - {method: set_seed, of: engine, args: seed, does: this = seeded(seed)}
  - {method: [get_random_double, get_random_float], returns: draw(this)}
  - {method: [get_random_gaussian, get_double_in_range], args: ..., returns: mix(draw(this))}
  - {method: [get_random_8bit_number, get_random_16bit_number, get_random_32bit_number, get_random_64bit_number],
     returns: floor(draw(this) * 2147483647)}
  - {method: get_integer, args: limit, returns: floor(draw(this) * limit)}
  - {method: get_integer_in_range, args: "low, limit", returns: low + floor(draw(this) * (limit - low))}
  # Without a generator, every call shuffles alike.
  - {function: randomize_samples, args: "x, engine engine", does: "shuffle(x, 0, engine)"}
  - {function: randomize_samples, args: "x, y, engine engine",
     does: ["let order = permutation(size(x), engine)", "x = gather(x, 0, order)", "y = gather(y, 0, order)"]}
  - {function: randomize_samples, args: x, does: "shuffle(x, 0, seeded(0))"}
  - {function: randomize_samples, args: "x, y, z = 0, ...",
     does: ["let order = permutation(size(x), seeded(0))", "x = gather(x, 0, order)", "y = gather(y, 0, order)", "z = gather(z, 0, order)"]}
  - {function: split_array, args: "a, b, share",
     does: ["let n = floor(size(a) * share)", "b = slice(a, 0, n, size(a) - n)", "a = copy(slice(a, 0, 0, n))"]}
  - {function: select_all_distinct_labels, args: y, returns: distinct(y)}

  # Fits.
  - {method: train, of: normaliser, args: "x, ...", does: this = fit(x)}
  - {method: [operator(), project], of: [normaliser, empirical_kernel_map, projection_function], args: x, returns: "apply(this, x)"}
  - {method: [means, std_devs, pca_matrix, transform, get_projection_function], returns: copy(this)}
  - {method: load, of: empirical_kernel_map, args: "kernel, basis", does: this = fit(basis)}
  - {method: [add, add_to_total_variance, add_to_within_class_variance, add_to_between_class_variance], of: running, args: "a, b",
     does: this.total += reduce(a - b)}
  - {method: [add, add_to_total_variance], of: running, args: x, does: this.total += reduce(x)}
  - {method: clear, of: running, does: this.total = 0}
  - {method: [mean, variance, stddev, min, max, sum, covariance, correlation, dpca_matrix, dpca_matrix_of_size], of: running,
     args: ..., returns: mix(this.total)}
  - {method: scale, of: running, args: x, returns: x - mix(this.total)}
  - {function: rank_features, args: "centroid, x, y, ...", returns: "filled(fit(x, y), size(x, 1), 2)"}
  - {function: compute_lda_transform, args: "x, offset, y, ...",
     does: ["let learned = fit(x, y)", "offset = filled(learned, size(x, 1), 1)", "x = filled(learned, size(x, 1), size(x, 1))"]}
  - {function: pick_initial_centers, args: "k, centres, x, ...", does: "centres = filled(filled(fit(x), size(x, 1), 1), k)"}
  - {function: [find_clusters_using_kmeans, find_clusters_using_angular_kmeans], args: "x, centres, ...",
     does: "centres = filled(filled(fit(x), size(x, 1), 1), size(centres))"}
  - {function: nearest_center, args: "centres, x", returns: "predict(centres, x)"}
  - {method: train, of: kkmeans, args: "x, ...", does: this = fit(x)}
  # A kernel width that is worked out from the data is a setting, like one that is tried by hand.
  - {function: [compute_mean_squared_distance, find_gamma_with_big_centroid_gap, verbose_find_gamma_with_big_centroid_gap],
     args: ..., returns: mix(0)}

  # Training. A trainer keeps nothing, and gives the model.
  - {method: train, of: online, args: "x, y = 0", does: "this += train(x, y)", returns: unknown()}
  - {method: [clear, clear_dictionary, reset], of: online, does: this = mix(0)}
  - {method: get_decision_function, returns: copy(this)}
  - {constructor: dnn_trainer, args: "net, ...", does: this.net = &net}
  - {method: [train, train_one_step], of: dnn_trainer, args: "pointer first, last, labels",
     does: "*this.net = train(range(first, last), range(labels, last - first), *this.net)"}
  - {method: [train, train_one_step], of: dnn_trainer, args: "x, y = 0", does: "*this.net = train(x, y, *this.net)"}
  - {method: test_one_step, args: ...}
  - {method: get_net, args: ..., returns: "*this.net"}
  - {method: train, of: [krr_trainer, rr_trainer, random_forest_regression_trainer], args: "x, y, sequence left_out, ...",
     does: "left_out = filled(cross_validate(x, y, 0), size(x))", returns: "train(x, y)",
     probe_truth: $y, probe_predicted: $left_out}
  - {method: train, args: "x, y = 0, ...", returns: "train(x, y)"}
  - {function: train_probabilistic_decision_function, args: "trainer, x, y, folds", returns: "train(x, y)"}

  # Predicting and scoring.
  - {method: operator(), of: [normalized_function], args: x, returns: "predict(this.function, apply(this.normalizer, x))"}
  - {method: [operator(), process_batch], of: network, args: "sequence x, ...", returns: "predict(this, x, 0)"}
  - {method: [operator(), predict, process], args: "cells|sequence|map x", returns: "predict(this, x)"}
  - {function: [test_binary_decision_function, test_multiclass_decision_function, test_regression_function],
     args: "model, x, y", returns: "score(predict(model, x, 0), y)"}
  - {function: [mean_squared_error, r_squared, correlation, covariance, mean_sign_agreement], args: "a, b", returns: "score(a, b)"}
  - {function: [cross_validate_trainer, cross_validate_trainer_threaded, cross_validate_multiclass_trainer,
                cross_validate_regression_trainer], args: "trainer, x, y, ...", returns: "cross_validate(x, y, 0)"}
  - {function: [find_min_global, find_max_global], args: "thread_pool_implementation|thread_pool pool, f, ...",
     does: [let best = mix(0), "repeat(i, many(), best = most(best, invoke(f)))"], returns: best}
  - {function: [find_min_global, find_max_global], args: "f, ...",
     does: [let best = mix(0), "repeat(i, many(), best = most(best, invoke(f)))"], returns: best}
