# The parts of Boost that cut lines into fields and read numbers from them.
version: 1
library: Boost
namespaces: [boost]
headers: [/boost/algorithm/, /boost/config/, /boost/lexical_cast, /boost/mpl/, /boost/preprocessor/, /boost/range/,
          /boost/tokenizer.hpp, /boost/type_traits/]

classes:
  - {class: tokenizer, is: sequence}
  - {class: token_iterator, is: pointer}

calls:
  - {function: [split, split_regex, iter_split], args: "fields, line, ...", does: fields = read_all(text_stream(line)), returns: fields}
  - {constructor: tokenizer, args: "line, ...", returns: read_all(text_stream(line))}
  - {method: assign, of: tokenizer, args: "line, ...", does: this = read_all(text_stream(line))}
  - {method: begin, of: tokenizer, returns: begin(this)}
  - {method: end, of: tokenizer, returns: end(this)}
  - {function: [trim, trim_left, trim_right, trim_if, to_lower, to_upper, replace_all, erase_all], args: ...}
  - {function: [trim_copy, trim_copy_if, to_lower_copy, to_upper_copy, replace_all_copy, erase_all_copy], args: "line, ...", returns: copy(line)}
  - {function: lexical_cast, args: number x, returns: x}
  - {function: lexical_cast, args: text, returns: parse(text)}
