# ML libraries that are recognised, so that silence about them is not taken for a pass.
version: 1
library: ROOT TMVA
modelled: false
namespaces: [TMVA]
headers: [/TMVA/]
---
version: 1
library: Shark
modelled: false
namespaces: [shark, remora]
headers: [/shark/Algorithms/, /shark/Core/, /shark/Data/, /shark/LinAlg/, /shark/Models/, /shark/ObjectiveFunctions/]
---
version: 1
library: Shogun
modelled: false
namespaces: [shogun]
headers: [/shogun/base/, /shogun/classifier/, /shogun/features/, /shogun/labels/, /shogun/lib/, /shogun/machine/,
          /shogun/multiclass/, /shogun/preprocessor/, /shogun/regression/]
---
version: 1
library: tiny-dnn
modelled: false
namespaces: [tiny_dnn]
headers: [/tiny_dnn/]
---
version: 1
library: TensorFlow
modelled: false
namespaces: [tensorflow]
headers: [/tensorflow/cc/, /tensorflow/core/]
---
version: 1
library: Flashlight
modelled: false
headers: [/flashlight/fl/]
---
version: 1
library: oneDAL
modelled: false
namespaces: [daal]
headers: [/daal.h, /oneapi/dal/]
