/* The probes as C can call them. A C file may be given to a C++ compiler, so this is both. */
#ifndef LEAKPROOF_FOR_C
#define LEAKPROOF_FOR_C

/* NOLINTBEGIN(readability-identifier-naming): each is named after its twin in C++ */
#ifdef __cplusplus
extern "C" {
#endif

void leakproof_probe_callFrom(int function, int call);
int leakproof_probe_isCalledFrom(int function, int call);
void leakproof_probe_visit(int probe);
void leakproof_probe_visitOnce(int probe);
void leakproof_probe_giveNumber(int probe, int side, double number);
void leakproof_probe_giveText(int probe, int side, const char* text);
void leakproof_probe_decide(int probe, double outcome);

/* A Point, or null if it has no orders. */
void* leakproof_probe_open(int probe);
void leakproof_probe_close(void* point);
void leakproof_probe_nextTable(void* point);
void leakproof_probe_beforeRows(void* point);
void leakproof_probe_nextRow(void* point);
/* Cells that cannot be changed. */
void leakproof_probe_number(void* point, double number);
void leakproof_probe_text(void* point, const char* text);
/* Numbers of `size` bytes, in rows of `width`; or all in the current row if that is 0. */
void leakproof_probe_numbers(void* point, const void* first, long count, long width, int size,
                             int isReal, int isSigned);
/* The bytes from here to the end of a live block of the heap, or 0. */
unsigned long leakproof_probe_room(const void* address);

#ifdef __cplusplus
}
#endif

enum {
  leakproof_probe_Truth,
  leakproof_probe_Prediction,
  leakproof_probe_Shortfall,
  leakproof_probe_Excess
};

#define leakproof_probe_run(point, array, count, width)                                            \
  leakproof_probe_numbers(point, &(array)[0], count, width, sizeof(array)[0],                      \
                          (double)(__typeof__((array)[0]))0.5 == 0.5,                              \
                          (double)(__typeof__((array)[0]))-1 < 0)

#ifdef __cplusplus
#define leakproof_probe_give(probe, side, ...)                                                     \
  ::leakproof_probe::give(probe, ::leakproof_probe::Side(side), __VA_ARGS__)
#define leakproof_probe_seen(probe, side, ...)                                                     \
  ::leakproof_probe::seen(probe, ::leakproof_probe::Side(side), __VA_ARGS__)
#define leakproof_probe_decided ::leakproof_probe::decided
#define leakproof_probe_atMost(array, count) long(::leakproof_probe::first(array, count).size())
#define leakproof_probe_length(pointer)                                                            \
  (__is_polymorphic(__typeof__(*(pointer))) ? leakproof_probe_room(pointer) >= sizeof *(pointer)   \
                                            : leakproof_probe_room(pointer) / sizeof *(pointer))
#else
#define leakproof_probe_give(probe, side, ...)                                                     \
  _Generic((__VA_ARGS__),                                                                          \
      char*: leakproof_probe_giveText,                                                             \
      const char*: leakproof_probe_giveText,                                                       \
      default: leakproof_probe_giveNumber)(probe, side, (__VA_ARGS__))
#define leakproof_probe_seen(probe, side, ...)                                                     \
  __extension__({                                                                                  \
    __auto_type leakproof_value = ((void)0, (__VA_ARGS__));                                        \
    leakproof_probe_give(probe, side, leakproof_value);                                            \
    leakproof_value;                                                                               \
  })
#define leakproof_probe_decided(probe, ...)                                                        \
  __extension__({                                                                                  \
    __auto_type leakproof_outcome = (__VA_ARGS__);                                                 \
    leakproof_probe_decide(probe, leakproof_outcome);                                              \
    leakproof_outcome;                                                                             \
  })
#define leakproof_probe_atMost(array, count)                                                       \
  (__builtin_types_compatible_p(__typeof__(array), __typeof__(&(array)[0])) ||                     \
           (long)(count) < (long)(sizeof(array) / sizeof(array)[0])                                \
       ? (long)(count)                                                                             \
       : (long)(sizeof(array) / sizeof(array)[0]))
#define leakproof_probe_length(pointer) (leakproof_probe_room(pointer) / sizeof *(pointer))
#endif

#define leakproof_probe_compared(probe, truth, prediction)                                         \
  (leakproof_probe_give(probe, leakproof_probe_Truth, truth),                                      \
   leakproof_probe_give(probe, leakproof_probe_Prediction, prediction))
/* NOLINTEND(readability-identifier-naming) */

#endif
