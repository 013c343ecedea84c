# The C++ and C standard libraries. Functions of numbers, such as exp, need no model.
version: 1
library: the standard library
namespaces: [std, __gnu_cxx]

classes:
  - {class: [vector, deque, list, forward_list, initializer_list, queue, stack, priority_queue, span],
     is: sequence, element: template 0}
  - {class: [valarray, _Expr, __val_expr], is: sequence, tag: valarray, element: template 0}
  - {class: array, is: sequence, element: template 0, rows: template 1}
  - {class: bitset, is: sequence, rows: template 0}
  - {class: [map, unordered_map], is: map, element: template 1}
  - {class: [multimap, unordered_multimap], is: map, tag: ranking, element: template 1}
  - {class: [set, unordered_set], is: set, element: template 0}
  - {class: [multiset, unordered_multiset], is: sequence, tag: bag, element: template 0}
  - {class: [pair, tuple], is: record}
  - {class: [basic_string, basic_string_view, path], is: text}
  - {class: [unique_ptr, shared_ptr, weak_ptr], is: pointer, tag: owner, element: template 0}
  - {class: [__normal_iterator, reverse_iterator, move_iterator, _Deque_iterator, _List_iterator,
             _List_const_iterator, _Rb_tree_iterator, _Rb_tree_const_iterator, _Node_iterator,
             _Node_const_iterator, _Node_iterator_base, _Bit_iterator_base, back_insert_iterator,
             insert_iterator, istreambuf_iterator, ostream_iterator], is: pointer}
  # The same in libc++.
  - {class: [__wrap_iter, __deque_iterator, __list_iterator, __list_const_iterator, __tree_iterator,
             __tree_const_iterator, __map_iterator, __map_const_iterator, __hash_iterator, __hash_const_iterator,
             __hash_map_iterator, __hash_map_const_iterator, __bit_iterator], is: pointer}
  - {class: istream_iterator, is: pointer, element: template 0}
  - {class: [_Bit_reference, __bit_reference, __bit_const_reference, reference, reference_wrapper], is: view}
  - {class: [basic_stringstream, basic_istringstream, basic_ostringstream], is: stream, tag: string-stream}
  - {class: [basic_ifstream, basic_ofstream, basic_fstream], is: stream, tag: file-stream}
  - {class: [basic_istream, basic_ostream, basic_ios], is: stream}
  - {class: [mersenne_twister_engine, linear_congruential_engine, subtract_with_carry_engine,
             discard_block_engine, shuffle_order_engine], is: engine}

calls:
  # Containers.
  - {constructor: [sequence, set], args: "pointer first, pointer last", returns: "copy(range(first, last))"}
  - {constructor: valarray, args: "pointer first, integer n", returns: "copy(range(first, n))"}
  - {constructor: valarray, args: "number value, integer n", returns: "filled(value, n)"}
  - {constructor: sequence, args: integer n, returns: "filled(blank(), n)"}
  - {constructor: sequence, args: "integer n, value", returns: "filled(value, n)"}
  - {constructor: [sequence, set, map], args: "sequence items, ...", returns: copy(items)}
  - {constructor: map, args: "pointer first, pointer last", returns: "copy(range(first, last))"}
  - {method: [size, length], of: text, returns: "mix(this) + unknown()"}
  - {method: empty, of: text, returns: "!succeeded()"}
  - {method: size, function: [size, ssize], returns: size(this)}
  - {method: empty, function: empty, returns: size(this) == 0}
  - {method: [begin, cbegin, data], function: [begin, cbegin, data], returns: begin(this)}
  - {method: [rbegin, crbegin], function: rbegin, returns: "begin(this, 1)"}
  - {method: [end, cend, rend, crend], function: [end, cend, rend], returns: end(this)}
  - {method: ["operator[]", at], of: map, args: key, returns: "entry(this, key).1"}
  - {method: set, of: bitset, args: "i, value = 1", does: "this[i] = value"}
  - {method: [at, test], args: i, returns: "this[i]"}
  - {method: top, of: priority_queue, returns: "*best(begin(this), end(this))"}
  - {method: [front, top], returns: "this[0]"}
  - {method: back, returns: "this[size(this) - 1]"}
  - {method: [push_back, append, assign, insert], of: text, args: "part, ...", does: this += part}
  - {method: [pop_back, erase, resize, reserve, replace], of: text, args: ..., returns: this}
  - {method: clear, of: text, does: this = 0}
  - {method: [push_back, emplace_back, push_front, emplace_front, push], of: sequence, args: value,
     does: "append(this, value)", returns: "this[size(this) - 1]"}
  - {method: emplace, of: [queue, stack, priority_queue, bag], args: value, does: "append(this, value)"}
  - {method: pop_back, does: "erase(this, size(this) - 1, 1)"}
  - {method: pop_front, does: "erase(this, 0, 1)"}
  - {method: pop, of: [queue, stack, priority_queue]}
  - {method: clear, of: map, does: "resize(this, 0, nothing())"}
  - {method: clear, of: [sequence, set], does: "this = filled(0, 0)"}
  - {method: [reserve, shrink_to_fit], args: ...}
  - {method: resize, args: n, does: "resize(this, n, blank())"}
  - {method: resize, args: "n, value", does: "resize(this, n, value)"}
  - {method: assign, args: "pointer first, pointer last", does: "this = copy(range(first, last))"}
  - {method: assign, args: "integer n, value", does: "this = filled(value, n)"}
  - {method: assign, args: items, does: this = items}
  - {method: fill, of: sequence, args: value, does: "this = filled(value, size(this))"}
  - {method: swap, function: swap, args: other, does: "swap(this, other)"}
  - {method: [emplace, try_emplace, insert_or_assign], of: map, args: "key, value",
     does: ["entry(this, key).1 = value", let result = nothing(), "result.0 = find(this, key)"], returns: result}
  - {method: [emplace, try_emplace], of: map, args: "key, ...",
     does: ["entry(this, key).1 = mix(0)", let result = nothing(), "result.0 = find(this, key)"], returns: result}
  - {method: insert, of: map, args: record item,
     does: ["entry(this, item.0).1 = item.1", let result = nothing(), "result.0 = find(this, item.0)"], returns: result}
  - {method: [insert, emplace], of: [set, bag], args: value,
     does: [let result = nothing(), "result.1 = !contains(this, value)", "result.0 = find(this, value)", "add_key(this, value)"],
     returns: result}
  - {method: insert, of: set, args: "pointer first, pointer last",
     does: "repeat(i, last - first, add_key(this, first[i]))"}
  - {method: insert, of: sequence, args: "pointer at, pointer first, pointer last",
     does: "insert(this, at - begin(this), range(first, last))"}
  - {method: insert, of: sequence, args: "pointer at, integer n, value",
     does: "insert(this, at - begin(this), filled(value, n))"}
  - {method: insert, of: sequence, args: "pointer at, initializer_list items", does: "insert(this, at - begin(this), items)"}
  - {method: insert, of: sequence, args: "pointer at, value", does: "insert(this, at - begin(this), filled(value, 1))"}
  - {method: erase, of: sequence, args: pointer at, does: "erase(this, at - begin(this), 1)", returns: at + 1}
  - {method: erase, of: sequence, args: "pointer first, pointer last",
     does: "erase(this, first - begin(this), last - first)", returns: first}
  - {method: [count, contains], of: [map, set], args: key, returns: "contains(this, key)"}
  - {method: find, of: [map, set], args: key, returns: "find(this, key)"}
  - {method: sort, of: list, args: ..., does: sort(this)}
  - {method: remove_if, args: f,
     does: ["let kept = filled(0, 0)", "repeat(i, size(this), invoke(f, this[i]) ? 0 : append(kept, this[i]))", this = kept]}
  - {method: splice, args: "at, other", does: ["insert(this, at - begin(this), other)", "other = filled(0, 0)"]}
  - {method: splice, args: "at, other, item",
     does: ["insert(this, at - begin(this), filled(*item, 1))", "erase(other, item - begin(other), 1)"]}
  - {method: splice, args: "at, other, first, last",
     does: ["insert(this, at - begin(this), range(first, last))", "erase(other, first - begin(other), last - first)"]}
  - {method: [sum, min, max], of: valarray, returns: reduce(this)}

  # Pointers, wrappers and threads.
  - {method: get, of: stream, returns: read(this)}
  - {function: [move, forward, as_const, ref, cref, make_move_iterator, make_reverse_iterator,
                static_pointer_cast, dynamic_pointer_cast, make_optional], args: x, returns: x}
  - {method: [get, release, lock, base, value, c_str, str, string, real], returns: this}
  - {method: value_or, args: other, returns: "mix(this) > 0 ? this : other"}
  - {method: reset, of: owner, args: target, does: this = target}
  - {constructor: [reference_wrapper, _Bit_reference], args: x, returns: x}
  - {function: next, args: "it, n = 1", returns: it + n}
  - {function: prev, args: "it, n = 1", returns: it - n}
  - {function: advance, args: "it, n", does: it += n}
  - {function: distance, args: "first, last", returns: last - first}
  - {function: [back_inserter, front_inserter, inserter], args: "container, ...", returns: inserter(container)}
  - {function: iter_swap, args: "a, b", does: "swap(*a, *b)"}
  - {function: swap_ranges, args: "first, last, other", does: "repeat(i, last - first, swap(first[i], other[i]))"}
  - {function: exchange, args: "x, value", does: [let old = x, x = value], returns: old}
  - {constructor: [thread, jthread], args: "f, ...", does: "invoke_with(f, rest)"}
  - {function: async, args: "integer policy, f, ...", returns: "invoke_with(f, rest)"}
  - {function: [async, invoke], args: "f, ...", returns: "invoke_with(f, rest)"}
  - {function: [malloc, calloc], args: ..., returns: "begin(filled(nothing(), many()))"}
  - {function: realloc, args: "old, n", returns: regrown(old)}
  - {function: [memcpy, memmove], args: "to, from, n", does: "range(to, n) = range(from, n)"}
  - {function: memset, args: "to, value, n", does: "clear(to, n)"}
  - {function: [free, fclose, fflush, rewind], args: ..., returns: 0}

  # Numbers.
  - {function: [min, fmin, fminf], args: "a, b", returns: "least(a, b)"}
  - {function: [max, fmax, fmaxf], args: "a, b", returns: "most(a, b)"}
  - {function: [min, max], args: sequence items, returns: reduce(items)}
  - {function: clamp, args: "x, low, high", returns: "least(most(x, low), high)"}
  - {function: [floor, floorf, trunc], args: x, returns: floor(x)}
  - {function: [round, roundf, lround, llround, rint, lrint, nearbyint], args: x, returns: floor(x + 0.5)}
  - {function: [ceil, ceilf], args: x, returns: floor(x + 0.999)}
  - {function: [abs, exp, log, sqrt, pow, tanh], args: "valarray x, ...", returns: mix(x)}

  # Algorithms.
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
  - {function: for_each, args: "pointer first, last, f", does: "repeat(i, last - first, invoke(f, first[i]))"}
  - {function: transform, args: "pointer first, last, out, f",
     does: "repeat(i, last - first, out[i] = invoke(f, first[i]))"}
  - {function: transform, args: "pointer first, last, other, out, f",
     does: "repeat(i, last - first, out[i] = compare_by(f, first[i], other[i]))"}
  - {function: [copy, move, partial_sum], args: "first, last, out",
     does: ["let items = range(first, last)", "repeat(i, size(items), out[i] = items[i])"], returns: out + size(items)}
  - {function: copy_n, args: "first, n, out", does: "repeat(i, n, out[i] = first[i])", returns: out + n}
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
  - {function: fill, args: "first, last, value", does: "range(first, last) = filled(value, last - first)"}
  - {function: fill_n, args: "first, n, value", does: "repeat(i, n, first[i] = value)"}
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
  - {function: [sort, stable_sort], args: "pointer first, last", does: "sort(range(first, last))"}
  - {function: [sort, stable_sort], args: "pointer first, last, less", does: "sort(range(first, last), less)"}
  - {function: [partial_sort, nth_element], args: "first, middle, last", does: "sort(range(first, last))"}
  - {function: [partial_sort, nth_element], args: "first, middle, last, less", does: "sort(range(first, last), less)"}
  - {function: qsort, args: "first, n, width, less", does: "sort(range(first, n))"}
  - {function: unique, args: "first, last, ...", does: "range(first, last) = distinct(range(first, last))",
     returns: first + unknown()}
  - {function: [reverse, remove], args: "pointer first, last, ...", returns: last}
  - {function: rotate, args: "first, middle, last",
     does: "range(first, last) = join(range(middle, last), range(first, middle), 0)"}
  - {function: find, args: "first, last, value", returns: "find(range(first, last), value)"}
  - {function: binary_search, args: "first, last, value", returns: "contains(range(first, last), value)"}
  - {function: find_if, args: "first, last, f",
     does: [let at = 0, "repeat(i, last - first, invoke(f, first[i]) ? at = i : 0)"], returns: first + at}
  - {function: [lower_bound, upper_bound], args: "first, last, value, ...",
     returns: "first + floor(mix(value < reduce(range(first, last))))"}
  - {function: set_difference, args: "first, last, other, other_end, out",
     does: "repeat(i, last - first, contains(range(other, other_end), first[i]) ? 0 : (*out = first[i]))"}
  - {function: set_intersection, args: "first, last, other, other_end, out",
     does: "repeat(i, last - first, contains(range(other, other_end), first[i]) ? *out = first[i] : 0)"}
  - {function: shuffle, args: "first, last, engine", does: "shuffle(range(first, last), 0, engine)"}
  - {function: random_shuffle, args: "first, last, ...", does: "shuffle(range(first, last), 0)"}
  - {function: sample, args: "first, last, out, n, engine",
     does: ["let items = range(first, last)", "shuffle(items, 0, engine)", "repeat(i, n, out[i] = items[i])"]}

  # Random numbers.
  - {constructor: engine, args: "number seed", returns: seeded(seed)}
  - {method: seed, of: engine, args: "value = 1", does: this = seeded(value)}
  - {function: [srand, srand48, srandom], args: value, does: global_engine() = seeded(value)}
  - {function: [rand, random, lrand48], returns: floor(draw() * 2147483647)}
  - {function: drand48, returns: draw()}
  - {method: operator(), of: engine, returns: floor(draw(this) * 2147483647)}
  - {constructor: [uniform_int_distribution, uniform_real_distribution], args: "low = 0, high = 1",
     does: [this.low = low, this.high = high]}
  - {constructor: [bernoulli_distribution], args: "p = 0.5", does: this.p = p}
  - {constructor: [normal_distribution, lognormal_distribution], args: "mean = 0, deviation = 1", returns: "mix(mean, deviation)"}
  - {method: operator(), of: uniform_int_distribution, args: engine,
     returns: this.low + floor(draw(engine) * (this.high - this.low + 1))}
  - {method: operator(), of: uniform_real_distribution, args: engine, returns: this.low + draw(engine) * (this.high - this.low)}
  - {method: operator(), of: bernoulli_distribution, args: engine, returns: draw(engine) < this.p}
  - {method: operator(), args: "engine engine", returns: "mix(this, draw(engine))"}

  # Reading.
  - {function: [cin, stdin], returns: open()}
  - {constructor: file-stream, args: "name, ...", returns: open(name)}
  - {method: open, of: file-stream, args: "name, ...", does: this = open(name)}
  - {function: fopen, args: "name, mode", returns: open(name)}
  - {function: fopen_s, args: "file, name, mode", does: "*file = open(name)", returns: "!succeeded()"}
  - {constructor: string-stream, args: "text text, ...", returns: text_stream(text)}
  - {method: str, of: string-stream, args: text, does: this = text_stream(text)}
  - {method: rdbuf, returns: this}
  - {function: operator>>, args: "stream in, target", does: target = read(in), returns: in}
  - {function: operator<<, args: "stream out, x", does: "print(out, x)", returns: out}
  - {function: [printf, puts], args: ..., does: print(rest)}
  - {function: fprintf, args: "file, ...", does: "print(file, rest)"}
  - {function: getline, args: "stream in, target", does: target = read_line(in), returns: in}
  - {function: getline, args: "stream in, target, separator", does: target = read(in), returns: in}
  - {function: getline, args: "pointer target, pointer room, file", does: "*target = read_line(file)", returns: many()}
  - {function: [strdup, strndup, _strdup], args: "text, ...", returns: as_text(text)}
  - {method: getline, of: stream, args: "target, n, ...", does: "*target = read_line(this)", returns: this}
  - {method: get, of: stream, args: target, does: target = read_byte(this), returns: this}
  - {method: read, of: stream, args: "target, n", does: "read_bytes(this, target, n)", returns: this}
  - {function: fread, args: "target, width, n, file", does: "read_bytes(file, target, width * n)", returns: n}
  - {function: fgets, args: "target, n, file", does: "*target = read_line(file)", returns: succeeded()}
  - {function: [fgetc, getc], args: file, returns: read_byte(file)}
  - {function: [scanf, scanf_s], args: "format, ...", returns: "read_into(open(), rest)"}
  - {function: [fscanf, fscanf_s, sscanf, sscanf_s], args: "in, format, ...", returns: "read_into(in, rest)"}
  - {method: tellg, of: stream, returns: many()}
  - {function: [ftell, file_size], args: ..., returns: many()}
  - {method: [is_open, good], of: stream, returns: succeeded()}
  - {method: [eof, fail, bad], of: stream, returns: "!succeeded()"}
  - {function: [feof, ferror], args: file, returns: "!succeeded()"}
  - {method: [ignore, seekg, clear, close, peek, imbue, precision, setf, flush], of: stream, args: ..., returns: this}
  - {constructor: [istream_iterator, istreambuf_iterator], args: in, returns: in}
  - {method: substr, args: ..., returns: token(this)}
  - {method: compare, of: text, args: other, returns: this != other}
  - {function: [strcmp, strncmp, strcasecmp], args: "a, b, ...", returns: as_text(a) != as_text(b)}
  - {function: [strcpy, strncpy], args: "to, from, ...", does: "*to = as_text(from)", returns: to}
  - {function: [strtok, strtok_r, strsep], args: "text, ...", returns: next_token(text)}
  - {function: [stod, stof, stold, stoi, stol, stoll, stoul, stoull, atof, atoi, atol, atoll],
     args: "text, ...", returns: parse(text)}
  - {function: [strtod, strtof, strtold, strtol, strtoll, strtoul, strtoull], args: "text, rest_of_text, ...",
     does: [let number = parse(token(text)), "*rest_of_text = text"], returns: number}
  - {function: from_chars, args: "first, last, target, ...",
     does: [target = parse(token(first)), let result = nothing(), result.ptr = first, result.ec = 0], returns: result}
  - {function: to_string, args: x, returns: x}
