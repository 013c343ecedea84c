# C++20's spans, views and range algorithms. An algorithm is an object, which libstdc++ gives a class of its own.
version: 1
library: the standard library
namespaces: [std]

classes:
  - {class: [take_view, drop_view, ref_view, subrange], is: view}
  - {class: iota_view, is: sequence, element: template 0}

calls:
  - {method: first, of: span, args: n, returns: "slice(this, 0, 0, n)"}
  - {method: last, of: span, args: n, returns: "slice(this, 0, size(this) - n, n)"}
  - {method: subspan, args: "first, n", returns: "slice(this, 0, first, n)"}
  - {method: subspan, args: first, returns: "slice(this, 0, first, size(this) - first)"}

  # Views. An adaptor is the part of the rows that it takes.
  - {method: operator(), of: _Take, args: integer n, does: [let part = nothing(), part.last = n], returns: part}
  - {method: operator(), of: _Drop, args: integer n, does: [let part = nothing(), part.first = n], returns: part}
  - {method: operator(), of: _Take, args: "items, n", returns: "slice(items, 0, 0, n)"}
  - {method: operator(), of: _Drop, args: "items, n", returns: "slice(items, 0, n, size(items) - n)"}
  - {method: operator(), of: _Iota, args: "first, limit", returns: iota(limit - first) + first}
  - {function: operator|, args: "sequence|view items, _Partial part", returns: "subscript(items, part)"}

  # Algorithms.
  - {method: operator(), of: __shuffle_fn, args: "items, engine", does: "shuffle(items, 0, engine)"}
  - {method: operator(), of: __shuffle_fn, args: "first, last, engine", does: "shuffle(range(first, last), 0, engine)"}
  - {method: operator(), of: [__sort_fn, __stable_sort_fn], args: "sequence|view items, function|record less", does: "sort(items, less)"}
  - {method: operator(), of: [__sort_fn, __stable_sort_fn, __nth_element_fn, __partial_sort_fn], args: "sequence|view items, ...",
     does: sort(items)}
  - {method: operator(), of: [__min_element_fn, __max_element_fn], args: sequence|view items, returns: "best(begin(items), end(items))"}
  - {method: operator(), of: [__min_element_fn, __max_element_fn], args: "sequence|view items, less",
     returns: "best(begin(items), end(items), less)"}
  - {method: operator(), of: [__min_fn, __max_fn], args: sequence|view items, returns: "*best(begin(items), end(items))"}
  - {method: operator(), of: __minmax_fn, args: sequence|view items,
     does: [let both = nothing(), "both.min = *best(begin(items), end(items))", both.max = both.min], returns: both}
  - {method: operator(), of: [__copy_fn, __move_fn], args: "sequence|view items, out", does: "repeat(i, size(items), out[i] = items[i])"}
  - {method: operator(), of: __copy_if_fn, args: "sequence|view items, out, f",
     does: "repeat(i, size(items), invoke(f, items[i]) ? *out = items[i] : 0)"}
  - {method: operator(), of: __transform_fn, args: "sequence|view items, pointer out, f",
     does: "repeat(i, size(items), out[i] = invoke(f, items[i]))"}
  - {method: operator(), of: __for_each_fn, args: "sequence|view items, f", does: "repeat(i, size(items), invoke(f, items[i]))"}
  - {method: operator(), of: __count_if_fn, args: "sequence|view items, f",
     does: [let n = 0, "repeat(i, size(items), invoke(f, items[i]) ? n += 1 : 0)"], returns: n}
  - {method: operator(), of: __fill_fn, args: "sequence|view items, value", does: "items = filled(value, size(items))"}
