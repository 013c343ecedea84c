# <algorithm> and <numeric>. An execution policy is dropped before a model is looked for.
version: 1
library: the standard library
namespaces: [std]

calls:
  - {function: [accumulate, reduce], args: "first, last, init = 0",
     does: [let total = init, "repeat(i, last - first, total += first[i])"], returns: total}
  - {function: [accumulate, reduce], args: "first, last, init, f",
     does: [let total = init, "repeat(i, last - first, total = invoke(f, total, first[i]))"], returns: total}
  - {function: [inner_product, transform_reduce], args: "first, last, pointer other, init",
     does: [let total = init, "repeat(i, last - first, total += first[i] * other[i])"], returns: total}
  - {function: [inner_product, transform_reduce], args: "first, last, pointer other, init, add, f",
     does: [let total = init, "repeat(i, last - first, total += compare_by(f, first[i], other[i]))"], returns: total}
  - {function: transform_reduce, args: "first, last, init, add, f",
     does: [let total = init, "repeat(i, last - first, total += invoke(f, first[i]))"], returns: total}
  - {function: count, args: "first, last, value",
     does: [let n = 0, "repeat(i, last - first, first[i] == value ? n += 1 : 0)"], returns: n}
  - {function: count_if, args: "first, last, f",
     does: [let n = 0, "repeat(i, last - first, invoke(f, first[i]) ? n += 1 : 0)"], returns: n}
  - {function: [all_of, any_of, none_of], args: "first, last, f",
     does: [let n = 0, "repeat(i, last - first, invoke(f, first[i]) ? n += 1 : 0)"], returns: mix(n) > 0}
  - {function: for_each, args: "pointer first, last, f", does: "repeat(i, last - first, invoke(f, first[i]))", returns: copy(f)}
  - {function: for_each_n, args: "first, n, f", does: "repeat(i, n, invoke(f, first[i]))", returns: first + n}
  - {function: transform, args: "pointer first, last, out, f",
     does: "repeat(i, last - first, out[i] = invoke(f, first[i]))", returns: out + (last - first)}
  - {function: transform, args: "pointer first, last, other, out, f",
     does: "repeat(i, last - first, out[i] = compare_by(f, first[i], other[i]))", returns: out + (last - first)}
  - {function: transform, of: ranges, args: "first, last, other, other_end, out, f",
     does: "repeat(i, last - first, out[i] = compare_by(f, first[i], other[i]))"}
  - {function: [partial_sum, inclusive_scan], args: "first, last, out, ...",
     does: [let total = 0, "repeat(i, last - first, total += first[i], out[i] = total)",
            "same(out - out, 0) ? out[last - first - 1] = total : 0"], returns: out + (last - first)}
  - {function: exclusive_scan, args: "first, last, out, init, ...",
     does: [let total = init, let item = 0, "repeat(i, last - first, item = first[i], out[i] = total, total += item)"],
     returns: out + (last - first)}
  - {function: transform_inclusive_scan, args: "first, last, out, add, f, init = 0",
     does: [let total = init, "repeat(i, last - first, total += invoke(f, first[i]), out[i] = total)",
            "same(out - out, 0) ? out[last - first - 1] = total : 0"], returns: out + (last - first)}
  - {function: transform_exclusive_scan, args: "first, last, out, init, add, f",
     does: [let total = init, let item = 0, "repeat(i, last - first, item = invoke(f, first[i]), out[i] = total, total += item)"],
     returns: out + (last - first)}
  - {function: adjacent_difference, args: "first, last, out, ...",
     does: ["let items = range(first, last)", "let n = size(items) - 1",
            "items = join(slice(items, 0, 0, 1), slice(items, 0, 1, n) - slice(items, 0, 0, n), 0)",
            "repeat(i, size(items), out[i] = items[i])"], returns: out + size(items)}
  - {function: [copy, move, uninitialized_copy, uninitialized_move], args: "first, last, out",
     does: ["let items = range(first, last)", "repeat(i, size(items), out[i] = items[i])"], returns: out + size(items)}
  - {function: [copy_backward, move_backward], args: "first, last, end",
     does: ["let items = range(first, last)", "range(end - size(items), end) = items"], returns: end - size(items)}
  - {function: reverse_copy, args: "first, last, out",
     does: ["let items = range(first, last)", "repeat(i, size(items), out[i] = items[size(items) - 1 - i])"], returns: out + size(items)}
  - {function: rotate_copy, args: "first, middle, last, out",
     does: ["let items = join(range(middle, last), range(first, middle), 0)", "repeat(i, size(items), out[i] = items[i])"],
     returns: out + size(items)}
  - {function: [merge, set_union], args: "first, last, other, other_end, out, ...",
     does: ["let items = join(range(first, last), range(other, other_end), 0)", "repeat(i, size(items), out[i] = items[i])",
            "same(out - out, 0) ? sort(range(out, size(items))) : sort(*out)"],
     returns: out + size(items)}
  - {function: unique_copy, args: "first, last, out, ...",
     does: ["let items = distinct(range(first, last))", "repeat(i, size(items), out[i] = items[i])"], returns: out + size(items)}
  - {function: partial_sort_copy, args: "first, last, out, out_end, ...",
     does: ["let items = range(first, last)", sort(items),
            "range(out, out_end) = same(out_end - out, size(items)) ? items : filled(reduce(items), out_end - out)"], returns: out_end}
  - {function: remove_copy, args: "first, last, out, value", does: "repeat(i, last - first, first[i] == value ? 0 : (*out = first[i]))"}
  - {function: replace_copy, args: "first, last, out, old, new",
     does: "repeat(i, last - first, out[i] = first[i] == old ? new : first[i])", returns: out + (last - first)}
  - {function: replace_copy_if, args: "first, last, out, f, new",
     does: "repeat(i, last - first, out[i] = invoke(f, first[i]) ? new : first[i])", returns: out + (last - first)}
  - {function: [copy_n, uninitialized_copy_n], args: "first, n, out", does: "repeat(i, n, out[i] = first[i])", returns: out + n}
  - {function: copy_if, args: "first, last, out, f",
     does: "repeat(i, last - first, invoke(f, first[i]) ? *out = first[i] : 0)"}
  - {function: remove_copy_if, args: "first, last, out, f",
     does: "repeat(i, last - first, invoke(f, first[i]) ? 0 : (*out = first[i]))"}
  - {function: partition_copy, args: "first, last, yes, no, f",
     does: "repeat(i, last - first, invoke(f, first[i]) ? (*yes = first[i]) : (*no = first[i]))"}
  - {function: remove_if, args: "first, last, f",
     does: ["let kept = filled(0, 0)", "repeat(i, last - first, invoke(f, first[i]) ? 0 : append(kept, first[i]))",
            "range(first, size(kept)) = kept"], returns: first + size(kept)}
  - {function: erase_if, args: "sequence items, f",
     does: ["let kept = filled(0, 0)", "repeat(i, size(items), invoke(f, items[i]) ? 0 : append(kept, items[i]))", items = kept]}
  - {function: [partition, stable_partition], args: "first, last, f",
     does: ["let yes = filled(0, 0)", "let no = filled(0, 0)",
            "repeat(i, last - first, invoke(f, first[i]) ? append(yes, first[i]) : append(no, first[i]))",
            "range(first, last) = join(yes, no, 0)"], returns: first + size(yes)}
  - {function: [fill, uninitialized_fill], args: "first, last, value", does: "range(first, last) = filled(value, last - first)"}
  - {function: fill_n, args: "first, n, value", does: "repeat(i, n, first[i] = value)", returns: first + n}
  - {function: generate, args: "first, last, f", does: "repeat(i, last - first, first[i] = invoke(f))"}
  - {function: generate_n, args: "first, n, f", does: "repeat(i, n, first[i] = invoke(f))"}
  - {function: iota, args: "first, last, start", does: "range(first, last) = iota(last - first) + start"}
  - {function: replace, args: "first, last, char old, new"}
  - {function: replace, args: "first, last, old, new", does: "repeat(i, last - first, first[i] == old ? first[i] = new : 0)"}
  - {function: replace_if, args: "first, last, f, new", does: "repeat(i, last - first, invoke(f, first[i]) ? first[i] = new : 0)"}
  - {function: [min_element, max_element], args: "first, last", returns: "best(first, last)"}
  - {function: [min_element, max_element], args: "first, last, less", returns: "best(first, last, less)"}
  - {function: minmax_element, args: "first, last",
     does: [let both = nothing(), "both.0 = best(first, last)", both.1 = both.0], returns: both}
  - {function: minmax_element, args: "first, last, less",
     does: [let both = nothing(), "both.0 = best(first, last, less)", both.1 = both.0], returns: both}
  - {function: [sort, stable_sort, make_heap, push_heap, pop_heap, sort_heap], args: "pointer first, last", does: "sort(range(first, last))"}
  - {function: [sort, stable_sort, make_heap, push_heap, pop_heap, sort_heap], args: "pointer first, last, less",
     does: "sort(range(first, last), less)"}
  - {function: [partial_sort, nth_element, inplace_merge], args: "first, middle, last", does: "sort(range(first, last))"}
  - {function: [partial_sort, nth_element, inplace_merge], args: "first, middle, last, less", does: "sort(range(first, last), less)"}
  - {function: qsort, args: "first, n, width, less", does: "sort(range(first, n))"}
  - {function: unique, args: "first, last, ...", does: "range(first, last) = distinct(range(first, last))",
     returns: first + unknown()}
  - {function: reverse, args: "pointer first, last",
     does: ["let items = range(first, last)", "range(first, last) = gather(items, 0, size(items) - 1 - iota(size(items)))"]}
  # This nearly always takes a character out of a line.
  - {function: remove, args: "pointer first, last, ...", returns: last}
  - {function: shift_left, args: "first, last, n", does: "range(first, last - n) = copy(range(first + n, last))", returns: last - n}
  - {function: shift_right, args: "first, last, n", does: "range(first + n, last) = copy(range(first, last - n))", returns: first + n}
  - {function: [next_permutation, prev_permutation], args: "first, last, ...", does: "shuffle(range(first, last), 0)", returns: unknown() > 1}
  - {function: rotate, args: "first, middle, last",
     does: "range(first, last) = join(range(middle, last), range(first, middle), 0)"}
  - {function: find, args: "first, last, value", returns: "find(range(first, last), value)"}
  - {function: binary_search, args: "first, last, value, ...", returns: "contains(range(first, last), value)"}
  - {function: equal, args: "first, last, other, ...",
     does: [let n = 0, "repeat(i, last - first, first[i] == other[i] ? n += 1 : 0)"], returns: mix(n) > 0}
  - {function: [is_sorted, is_heap, is_partitioned], args: ..., returns: succeeded()}
  - {function: equal_range, args: "first, last, value, ...",
     does: [let both = nothing(), "both.0 = first + floor(mix(value < reduce(range(first, last))))", both.1 = both.0], returns: both}
  - {function: [find_if, find_if_not, partition_point], args: "first, last, f",
     does: [let at = 0, "repeat(i, last - first, invoke(f, first[i]) ? at = i : 0)"], returns: first + at}
  - {function: [lower_bound, upper_bound], args: "first, last, value, ...",
     returns: "first + floor(mix(value < reduce(range(first, last))))"}
  - {function: set_difference, args: "first, last, other, other_end, out, ...",
     does: "repeat(i, last - first, contains(range(other, other_end), first[i]) ? 0 : (*out = first[i]))"}
  - {function: set_intersection, args: "first, last, other, other_end, out",
     does: "repeat(i, last - first, contains(range(other, other_end), first[i]) ? *out = first[i] : 0)"}
  - {function: shuffle, args: "first, last, engine", does: "shuffle(range(first, last), 0, engine)"}
  - {function: random_shuffle, args: "first, last, ...", does: "shuffle(range(first, last), 0)"}
  - {function: sample, args: "first, last, out, n, engine",
     does: ["let items = range(first, last)", "shuffle(items, 0, engine)", "repeat(i, n, out[i] = items[i])"], returns: out + n}
