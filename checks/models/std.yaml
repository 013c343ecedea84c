version: 1
library: the standard library
namespaces: [std, __gnu_cxx]
---
version: 1
library: others
namespaces: [Eigen, arma, mlpack, ens, dlib, cv, torch, at, c10, xt, cereal, rapidjson]
headers: [/Eigen/src/, /armadillo_bits/, /mlpack/core/, /mlpack/methods/]
