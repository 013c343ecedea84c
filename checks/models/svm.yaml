# libsvm and liblinear. A problem has `l` rows at `x`, and their labels at `y`.
version: 1
library: libsvm
headers: [/libsvm/svm.h, /libsvm/svm.cpp, /libsvm-, /usr/include/svm.h, /usr/local/include/svm.h]

calls:
  - {function: svm_train, args: "data, settings", returns: "allocate(train(range((*data).x, (*data).l), range((*data).y, (*data).l)))"}
  - {function: svm_predict, args: "model, x", returns: "predict(*model, x)"}
  - {function: [svm_predict_values, svm_predict_probability], args: "model, x, values",
     does: "*values = predict(*model, x)", returns: "predict(*model, x)"}
  - {function: svm_cross_validation, args: "data, settings, folds, result",
     does: "range(result, (*data).l) = filled(cross_validate(range((*data).x, (*data).l), range((*data).y, (*data).l), 0), (*data).l)",
     probe_truth: "first($data->y, $data->l)", probe_predicted: "first($result, $data->l)"}
  - {function: svm_save_model, args: "name, model", does: "save(name, *model)", returns: "!succeeded()"}
  - {function: svm_load_model, args: name, returns: allocate(saved(name))}
  - {function: svm_check_parameter, args: ..., returns: "!succeeded()"}
  - {function: [svm_free_and_destroy_model, svm_free_model_content, svm_destroy_param], args: ...}
---
version: 1
library: liblinear
headers: [/liblinear/linear.h, /liblinear/linear.cpp, /liblinear-, /usr/include/linear.h, /usr/local/include/linear.h]

calls:
  - {function: train, args: "data, settings", returns: "allocate(train(range((*data).x, (*data).l), range((*data).y, (*data).l)))"}
  - {function: predict, args: "model, x", returns: "predict(*model, x)"}
  - {function: [predict_values, predict_probability], args: "model, x, values",
     does: "*values = predict(*model, x)", returns: "predict(*model, x)"}
  - {function: cross_validation, args: "data, settings, folds, result",
     does: "range(result, (*data).l) = filled(cross_validate(range((*data).x, (*data).l), range((*data).y, (*data).l), 0), (*data).l)",
     probe_truth: "first($data->y, $data->l)", probe_predicted: "first($result, $data->l)"}
  - {function: find_parameters, args: "data, settings, folds, first_c, first_p, c, p, score",
     does: "*score = cross_validate(range((*data).x, (*data).l), range((*data).y, (*data).l), 0)"}
  - {function: save_model, args: "name, model", does: "save(name, *model)", returns: "!succeeded()"}
  - {function: load_model, args: name, returns: allocate(saved(name))}
  - {function: check_parameter, args: ..., returns: "!succeeded()"}
  - {function: [free_and_destroy_model, free_model_content, destroy_param], args: ...}
