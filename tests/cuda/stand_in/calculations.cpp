// The instructions that only compute, after the PTX manual. Their operands are a, b, c and d.
#include "ptx.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <compare>

// NOLINTBEGIN(bugprone-macro-parentheses): a formula is a whole expression.
#define INTEGER(formula)                                                                           \
  [](const Instruction &self, const Values &values,                                                \
     [[maybe_unused]] uint64_t &carry) -> uint64_t {                                               \
    [[maybe_unused]] const Type &type = self.type;                                                 \
    [[maybe_unused]] const Wide a = widen(type, values[0]), b = widen(type, values[1]),            \
                                c = widen(type, values[2]);                                        \
    return formula;                                                                                \
  }
#define REAL(formula)                                                                              \
  [](const Instruction &self, const Values &values, uint64_t &) {                                  \
    return onReals(self, values, [](auto a, [[maybe_unused]] auto b, [[maybe_unused]] auto c) {    \
      return formula;                                                                              \
    });                                                                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace {

using Wide = __int128;
using Half = _Float16;

Wide widen(const Type &type, uint64_t value) {
  return type.kind == 's' ? Wide{static_cast<int64_t>(type.read(value))} : Wide{type.read(value)};
}

Wide product(Wide a, Wide b) { return static_cast<Wide>(static_cast<unsigned __int128>(a) * b); }

uint64_t withCarry(const Instruction &self, Wide sum, uint64_t &carry) {
  if (self.setsCarry)
    carry = sum >> self.type.bits != 0 ? 1 : 0;
  return sum;
}

Wide bitsOf(const Type &type, Wide value) { return static_cast<uint64_t>(value) & type.mask(); }

float flushed(float value, bool flushes) {
  return flushes && std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value;
}

double toReal(const Type &type, uint64_t bits, bool flushes) {
  if (type.bits == 16)
    return std::bit_cast<Half>(static_cast<uint16_t>(bits));
  return type.bits == 32 ? flushed(std::bit_cast<float>(static_cast<uint32_t>(bits)), flushes)
                         : std::bit_cast<double>(bits);
}

template <typename Real> uint64_t fromReal(const Type &type, Real value, bool flushes) {
  if (type.bits == 16)
    return std::bit_cast<uint16_t>(static_cast<Half>(static_cast<double>(value)));
  return type.bits == 32 ? std::bit_cast<uint32_t>(flushed(static_cast<float>(value), flushes))
                         : std::bit_cast<uint64_t>(static_cast<double>(value));
}

/// Doubles hold the sums and products of halves exactly enough to round once.
template <typename Formula>
uint64_t onReals(const Instruction &self, const Values &values, Formula formula) {
  const auto one = [&](unsigned shift) {
    const auto read = [&](int index) {
      return toReal(self.type, values[index] >> shift, self.flushes);
    };
    const auto single = [&](int index) { return static_cast<float>(read(index)); };
    return self.type.bits == 32
               ? fromReal(self.type, formula(single(0), single(1), single(2)), self.flushes)
               : fromReal(self.type, formula(read(0), read(1), read(2)), false);
  };
  return self.type.isPair ? one(0) | one(16) << 16 : one(0);
}

/// A number wins over NaN, and -0 is below +0.
template <typename Real> Real extreme(Real a, Real b, bool isMaximum) {
  if (std::isnan(a) || std::isnan(b))
    return std::isnan(a) ? b : a;
  return (a == b ? std::signbit(a) : a < b) == isMaximum ? b : a;
}

template <typename Real> Real fmaDownwards(Real a, Real b, Real c) {
#pragma STDC FENV_ACCESS ON
  std::fesetround(FE_DOWNWARD);
  const Real result = __builtin_elementwise_fma(a, b, c);
  std::fesetround(FE_TONEAREST);
  return result;
}

/// Rounds to nearest, and then steps back if that went the wrong way.
uint64_t roundTo(const Type &type, long double exact, char direction, bool flushes) {
  uint64_t bits = fromReal(type, exact, false);
  const long double nearest = toReal(type, bits, false);
  const bool isNegative = std::signbit(exact);
  const bool wantsSmaller = direction == 'z' || (direction == 'm') != isNegative;
  if (direction != 'n' && wantsSmaller && std::abs(nearest) > std::abs(exact))
    --bits;
  else if (direction != 'n' && !wantsSmaller && std::abs(nearest) < std::abs(exact))
    ++bits;
  return flushes ? fromReal(type, toReal(type, bits, true), true) : bits;
}

uint64_t convertOne(const Instruction &self, const Type &from, uint64_t bits) {
  const Type &to = self.type;
  const char direction = self.mode.empty() ? 'n' : self.mode[1];
  const Wide highest = to.mask() >> (to.kind == 's' ? 1 : 0);
  const Wide lowest = to.kind == 's' ? -highest - 1 : 0;
  if (from.kind != 'f' && to.kind != 'f')
    return to.read(self.saturates ? std::clamp(widen(from, bits), lowest, highest)
                                  : widen(from, bits));
  long double value = from.kind == 'f' ? toReal(from, bits, self.flushes)
                                       : static_cast<long double>(widen(from, bits));
  if (self.mode.ends_with('i'))
    value = direction == 'n'   ? std::rint(value)
            : direction == 'z' ? std::trunc(value)
            : direction == 'm' ? std::floor(value)
                               : std::ceil(value);
  if (to.kind == 'f')
    return roundTo(to, self.saturates ? std::fmin(std::fmax(value, 0), 1) : value, direction,
                   self.flushes);
  if (std::isnan(value))
    return to.bits == 64 || from.bits == 64 ? to.read(uint64_t{1} << (to.bits - 1)) : 0;
  return static_cast<Wide>(std::clamp<long double>(value, lowest, highest));
}

uint64_t convert(const Instruction &self, const Values &values, uint64_t & /*carry*/) {
  const uint64_t first = convertOne(self, self.source, values[0]);
  return self.type.isPair ? first << 16 | convertOne(self, self.source, values[1]) : first;
}

/// `Outcomes` has a bit each for less, equal, greater and unordered.
template <unsigned Outcomes>
uint64_t compare(const Instruction &self, const Values &values, uint64_t & /*carry*/) {
  const Type &type = self.type;
  const std::partial_ordering order =
      type.kind == 'f'
          ? toReal(type, values[0], self.flushes) <=> toReal(type, values[1], self.flushes)
          : widen(type, values[0]) <=> widen(type, values[1]);
  return Outcomes >> (order < 0 ? 0 : order == 0 ? 1 : order > 0 ? 2 : 3) & 1;
}

uint64_t permute(const Instruction & /*self*/, const Values &values, uint64_t & /*carry*/) {
  const uint64_t bytes = values[1] << 32 | static_cast<uint32_t>(values[0]);
  uint32_t result = 0;
  for (unsigned index = 0; index < 4; ++index) {
    const unsigned choice = values[2] >> 4 * index;
    const uint8_t byte = bytes >> 8 * (choice & 7);
    result |= ((choice & 8) != 0 ? (byte >> 7) * 0xffU : byte) << 8 * index;
  }
  return result;
}

uint64_t extractField(const Type &type, Wide value, unsigned start, unsigned length) {
  length = std::min(length, type.bits - std::min(start, type.bits - 1));
  return length == 0 ? 0 : Type{type.kind, length}.read(value >> std::min(start, 127U));
}

uint64_t insertField(const Instruction & /*self*/, const Values &values, uint64_t & /*carry*/) {
  const auto start = static_cast<uint8_t>(values[2]);
  const uint64_t mask =
      start >= 64 ? 0 : ((Wide{1} << std::min<uint8_t>(values[3], 64)) - 1) << start;
  return (values[1] & ~mask) | (values[0] << start % 64 & mask);
}

uint64_t funnel(const Values &values, uint32_t amount, bool isLeft) {
  const uint64_t both = values[1] << 32 | static_cast<uint32_t>(values[0]);
  return isLeft ? both << amount >> 32 : both >> amount;
}

uint32_t amountOf(uint64_t operand, uint32_t most) {
  return std::min(static_cast<uint32_t>(operand), most);
}

Wide dotBytes(const Instruction &self, const Values &values) {
  Wide sum = values[2];
  for (unsigned shift = 0; shift < 32; shift += 8)
    sum += widen({self.type.kind, 8}, values[0] >> shift) *
           widen({self.source.kind, 8}, values[1] >> shift);
  return sum;
}

using Table = std::map<std::string, Calculation>;

const Table &onIntegers() {
  static const Table table{
      {"add", INTEGER(withCarry(self, bitsOf(type, a) + bitsOf(type, b), carry))},
      {"addc", INTEGER(withCarry(self, bitsOf(type, a) + bitsOf(type, b) + carry, carry))},
      {"sub", INTEGER(withCarry(self, bitsOf(type, a) - bitsOf(type, b), carry))},
      {"subc", INTEGER(withCarry(self, bitsOf(type, a) - bitsOf(type, b) - carry, carry))},
      {"mullo", INTEGER(product(a, b))},
      {"mulwide", INTEGER(a * b)},
      {"mulhi", INTEGER(product(a, b) >> type.bits)},
      {"madlo", INTEGER(product(a, b) + c)},
      {"madwide", INTEGER(a * b + values[2])},
      {"div", INTEGER(b == 0 ? -1 : a / b)},
      {"rem", INTEGER(b == 0 ? -1 : a % b)},
      {"abs", INTEGER(a < 0 ? -a : a)},
      {"neg", INTEGER(-a)},
      {"min", INTEGER(std::min(a, b))},
      {"max", INTEGER(std::max(a, b))},
      {"minrelu", INTEGER(std::max<Wide>(std::min(a, b), 0))},
      {"maxrelu", INTEGER(std::max<Wide>(std::max(a, b), 0))},
      {"and", INTEGER(a & b)},
      {"or", INTEGER(a | b)},
      {"xor", INTEGER(a ^ b)},
      {"not", INTEGER(~a)},
      {"shl", INTEGER(product(a, Wide{1} << amountOf(values[1], 64)))},
      {"shr", INTEGER(a >> amountOf(values[1], 64))},
      {"shflwrap", INTEGER(funnel(values, values[2] % 32, true))},
      {"shfrwrap", INTEGER(funnel(values, values[2] % 32, false))},
      {"shflclamp", INTEGER(funnel(values, amountOf(values[2], 32), true))},
      {"shfrclamp", INTEGER(funnel(values, amountOf(values[2], 32), false))},
      {"popc", INTEGER(std::popcount(type.read(a)))},
      {"clz", INTEGER(std::countl_zero(type.read(a)) - (64 - type.bits))},
      {"brev", INTEGER(__builtin_bitreverse64(a) >> (64 - type.bits))},
      {"bfe", INTEGER(extractField(type, a, values[1] & 0xff, values[2] & 0xff))},
      {"bfi", insertField},
      {"prmt", permute},
      {"dp4a", INTEGER(dotBytes(self, values))},
      {"exch", INTEGER(b)},
      {"cas", INTEGER(a == b ? c : a)},
  };
  return table;
}

const Table &onFloats() {
  static const Table table{
      {"add", REAL(a + b)},
      {"sub", REAL(a - b)},
      {"mul", REAL(a * b)},
      {"div", REAL(a / b)},
      {"fma", REAL(std::fma(a, b, c))},
      {"fmarm", REAL(fmaDownwards(a, b, c))},
      {"rcp", REAL(1 / a)},
      {"sqrt", REAL(std::sqrt(a))},
      {"rsqrt", REAL(1 / std::sqrt(double{a}))},
      {"ex2", REAL(std::exp2(a))},
      {"lg2", REAL(std::log2(a))},
      {"sin", REAL(std::sin(a))},
      {"cos", REAL(std::cos(a))},
      {"abs", REAL(std::abs(a))},
      {"neg", REAL(-a)},
      {"copysign", REAL(std::copysign(b, a))},
      {"min", REAL(extreme(a, b, false))},
      {"max", REAL(extreme(a, b, true))},
  };
  return table;
}

const Table &onAnyType() {
  static const Table table{
      {"mov", INTEGER(values[0])}, {"selp", INTEGER((values[2] & 1) != 0 ? values[0] : values[1])},
      {"setplt", compare<1>},      {"setpeq", compare<2>},
      {"setple", compare<3>},      {"setpgt", compare<4>},
      {"setpne", compare<5>},      {"setpge", compare<6>},
      {"setpnum", compare<7>},     {"setpnan", compare<8>},
      {"setpltu", compare<9>},     {"setpequ", compare<10>},
      {"setpleu", compare<11>},    {"setpgtu", compare<12>},
      {"setpneu", compare<13>},    {"setpgeu", compare<14>},
  };
  return table;
}

Calculation findIn(const Table &table, const std::string &name) {
  return table.contains(name) ? table.at(name) : nullptr;
}

/// `add`, `min` or `max` on each half.
uint64_t onShortPairs(const Instruction &self, const Values &values, uint64_t &carry) {
  const Instruction one{.type = {self.type.kind, 16}};
  const Calculation calculate = onIntegers().at(self.text.substr(0, 3) + self.mode);
  return (calculate(one, values, carry) & 0xffff) |
         calculate(one, {values[0] >> 16, values[1] >> 16}, carry) << 16;
}

} // namespace

Calculation findCalculation(const std::string &name, const Instruction &instruction) {
  const std::string &mode = instruction.mode;
  const bool isFloat = instruction.type.kind == 'f';
  if (name == "cvt")
    return mode.empty() || (mode[0] == 'r' && mode.size() <= 3) ? convert : nullptr;
  if (instruction.saturates)
    return nullptr;
  const std::string full =
      name == "atom" || name == "redux" ? mode : name + (isFloat && mode == "rn" ? "" : mode);
  if (const Calculation any = findIn(onAnyType(), full))
    return instruction.type.isPair ? nullptr : any;
  const Calculation found = findIn(isFloat ? onFloats() : onIntegers(), full);
  return found && !isFloat && instruction.type.isPair ? onShortPairs : found;
}
