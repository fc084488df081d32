#include "ptx.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <set>
#include <utility>

namespace {

[[noreturn]] void refuse(const std::string &what) { throw Fault(kInvalidPtx, "unknown: " + what); }

std::vector<std::string> tokenise(std::string_view text) {
  const auto isWordPart = [](char letter) {
    return std::isalnum(letter) != 0 || std::strchr("_$%.", letter);
  };
  std::vector<std::string> tokens;
  while (!text.empty()) {
    size_t length = 1;
    if (text.starts_with("//"))
      length = std::min(text.find('\n'), text.size());
    else if (text[0] == '"')
      length = text.find('"', 1) + 1;
    else if (isWordPart(text[0]))
      length = std::ranges::find_if_not(text, isWordPart) - text.begin();
    if (!text.starts_with("//") && std::isspace(text[0]) == 0)
      tokens.emplace_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return tokens;
}

std::optional<Type> typeNamed(const std::string &name) {
  static const std::set<std::string> kNames{"b8",  "b16", "b32", "b64",   "u8",    "u16",
                                            "u32", "u64", "s8",  "s16",   "s32",   "s64",
                                            "f16", "f32", "f64", "f16x2", "s16x2", "u16x2"};
  if (name == "pred")
    return Type{'p', 1};
  if (!kNames.contains(name))
    return std::nullopt;
  return Type{name[0], static_cast<unsigned>(std::stoi(name.substr(1))), name.ends_with("x2")};
}

uint32_t place(uint32_t &end, uint32_t bytes, uint32_t alignment) {
  const uint32_t offset = (end + alignment - 1) / alignment * alignment;
  end = offset + bytes;
  return offset;
}

class Parser {
public:
  Parser(Module &module, std::string_view text) : module_(module), tokens_(tokenise(text)) {
    for (const auto &[name, first] : {std::pair("%tid.", kThreadId),
                                      {"%ntid.", kBlockSize},
                                      {"%ctaid.", kBlockId},
                                      {"%nctaid.", kGridSize}})
      for (uint32_t axis = 0; axis < 3; ++axis)
        symbols_[name + std::string(1, "xyz"[axis])].operand.reg = first + axis;
    symbols_["%laneid"].operand.reg = kLaneId;
    symbols_["_"].operand.reg = kSink;
  }

  void run() {
    while (next_ < tokens_.size()) {
      const std::string word = take();
      if (word == ".version" || word == ".target" || word == ".address_size")
        take();
      else if (word == ".entry" || word == ".func")
        function(word == ".entry");
      else if (word == ".global" || word == ".shared")
        variable(word);
      else if (word != ".visible" && word != ".extern" && word != ".weak")
        refuse(word);
    }
    for (const PendingCall &call : calls_)
      link(call);
  }

private:
  struct Symbol {
    Operand operand;
    Space space = Space::Generic;
    uint32_t bytes = 0;
  };

  struct Declaration {
    std::string name;
    uint32_t elementBytes = 0;
    uint32_t bytes = 0;
    uint32_t alignment = 1;
  };

  struct Function {
    uint32_t start = 0;
    std::vector<ParameterSlot> results, parameters;
  };

  struct PendingCall {
    size_t index;
    std::string callee;
    std::vector<ParameterSlot> results, parameters;
  };

  const std::string &peek() const { return tokens_.at(next_); }
  const std::string &take() { return tokens_.at(next_++); }
  bool accept(const char *token) {
    const bool isThere = next_ < tokens_.size() && peek() == token;
    next_ += isThere ? 1 : 0;
    return isThere;
  }
  void expect(const char *token) {
    if (!accept(token))
      refuse(peek() + " in place of " + token);
  }

  uint64_t number() {
    const bool isNegative = accept("-");
    const std::string &word = take();
    const bool isFloat = word.size() > 2 && word[0] == '0' && std::strchr("fdFD", word[1]);
    const uint64_t value =
        isFloat ? std::stoull(word.substr(2), nullptr, 16) : std::stoull(word, nullptr, 0);
    return isNegative ? -value : value;
  }

  Declaration declaration() {
    Declaration made;
    bool describesPointee = false;
    while (peek()[0] == '.') {
      const std::string word = take().substr(1);
      describesPointee |= word == "ptr";
      if (const std::optional<Type> type = typeNamed(word))
        made.elementBytes = type->bits / 8;
      else if (const uint32_t alignment = word == "align" ? number() : 1; !describesPointee)
        made.alignment = std::max(made.alignment, alignment);
    }
    made.name = take();
    made.bytes = made.elementBytes;
    made.alignment = std::max(made.alignment, made.elementBytes);
    if (accept("[")) {
      made.bytes *= peek() == "]" ? 0 : number();
      expect("]");
    }
    return made;
  }

  /// A global variable's address is its generic one too.
  uint64_t initialValue() {
    if (tokens_.at(next_ + 1) == "(" && peek() != "generic")
      refuse("a masked address");
    if (!accept("generic"))
      return operand().constant;
    expect("(");
    const uint64_t address = operand().constant;
    expect(")");
    return address + (accept("+") ? number() : 0);
  }

  void variable(const std::string &space) {
    const Declaration made = declaration();
    Symbol &symbol = symbols_[made.name];
    if (space == ".shared") {
      symbol = {{kZero, made.bytes == 0 ? 0 : place(module_.sharedEnd, made.bytes, made.alignment)},
                Space::Shared};
      (kernel_ ? kernel_->staticSharedBytes : commonSharedBytes_) += made.bytes;
    } else if (space != ".global") {
      symbol = {
          {kZero, place(module_.localBytes, made.bytes, made.alignment)}, Space::Local, made.bytes};
    } else if (symbol.space != Space::Global) {
      symbol = {{kZero, module_.variables.emplace_back(allocateBlock(made.bytes, false))},
                Space::Global};
      std::memset(reach(symbol.operand.constant, made.bytes), 0, made.bytes);
    }
    if (accept("=")) {
      const bool isList = accept("{");
      uint64_t address = symbol.operand.constant;
      do {
        const uint64_t value = initialValue();
        std::memcpy(reach(address, made.elementBytes), &value, made.elementBytes);
        address += made.elementBytes;
      } while (accept(","));
      if (isList)
        expect("}");
    }
    expect(";");
  }

  std::vector<ParameterSlot> parameterList(uint32_t &end, Space space) {
    std::vector<ParameterSlot> slots;
    for (bool isOpen = accept("("); isOpen && !accept(")"); accept(",")) {
      expect(".param");
      const Declaration made = declaration();
      slots.push_back({place(end, made.bytes, made.alignment), made.bytes});
      symbols_[made.name] = {{kZero, slots.back().offset}, space, made.bytes};
    }
    return slots;
  }

  void function(bool isKernel) {
    Function made{.start = static_cast<uint32_t>(module_.code.size())};
    made.results = parameterList(module_.localBytes, Space::Local);
    const std::string name = take();
    kernel_ = isKernel ? &module_.kernels[name] : nullptr;
    if (kernel_) {
      *kernel_ = {.module = &module_, .start = made.start, .staticSharedBytes = commonSharedBytes_};
      kernel_->parameters = parameterList(kernel_->parameterBytes, Space::Parameter);
    } else {
      made.parameters = parameterList(module_.localBytes, Space::Local);
    }
    if (kernel_ && accept(".reqntid")) {
      do
        kernel_->requiredSize.push_back(number());
      while (accept(","));
    }
    if (kernel_ && accept(".maxntid"))
      for (kernel_->maxThreads = number(); accept(",");)
        kernel_->maxThreads *= number();
    accept(".noreturn");
    if (!accept(";")) {
      expect("{");
      body();
      functions_[name] = made;
    }
    kernel_ = nullptr;
  }

  void registers() {
    take();
    do {
      const std::string name = take();
      if (!accept("<")) {
        symbols_[name].operand.reg = module_.registerCount++;
        continue;
      }
      for (uint64_t index = number(); index-- != 0;)
        symbols_[name + std::to_string(index)].operand.reg = module_.registerCount++;
      expect(">");
    } while (accept(","));
    expect(";");
  }

  void body() {
    std::map<std::string, uint32_t> labels;
    for (int depth = 1; depth != 0;) {
      if (accept("{") || accept("}")) {
        depth += tokens_[next_ - 1] == "{" ? 1 : -1;
      } else if (accept(".reg")) {
        registers();
      } else if (accept(".local") || accept(".shared") || accept(".param")) {
        variable(tokens_[next_ - 1]);
      } else if (accept(".pragma")) {
        take();
        expect(";");
      } else if (tokens_.at(next_ + 1) == ":") {
        const std::string name = take();
        take();
        labels[name] = module_.code.size();
        if (accept(".branchtargets"))
          for (; !accept(";"); accept(","))
            tables_[name].push_back(take());
      } else {
        instruction();
      }
    }
    // Nothing may run on into the next function.
    module_.code.push_back({.action = Action::Trap, .text = "the end of a function"});
    for (const auto &[index, name] : std::exchange(jumps_, {}))
      for (const std::string &label : tables_.contains(name) ? tables_[name] : std::vector{name})
        module_.code[index].operands.push_back({kZero, labels.at(label)});
  }

  Operand operand(Space *space = nullptr) {
    if (peek() == "-" || std::isdigit(peek()[0]) != 0)
      return {kZero, number()};
    const auto found = symbols_.find(take());
    if (found == symbols_.end())
      refuse(tokens_[next_ - 1]);
    Operand made = found->second.operand;
    if (space && *space == Space::Parameter &&
        (made.reg == kZero ? found->second.space == Space::Local : !kernel_))
      *space = Space::Local;
    if (accept("+"))
      made.constant += number();
    return made;
  }

  void modifier(Instruction &made, const std::string &word) {
    static const std::map<std::string, Space> kSpaces{{"global", Space::Global},
                                                      {"shared", Space::Shared},
                                                      {"local", Space::Local},
                                                      {"param", Space::Parameter}};
    // Loads here are never stale, every scope is the whole GPU, and approximations are exact.
    static const std::set<std::string> kIgnored{
        "uni", "sync", "aligned", "nc",   "volatile", "relaxed", "acquire", "cta", "gpu",
        "gl",  "sys",  "approx",  "full", "noftz",    "v2",      "v4",      "idx"};
    if (const std::optional<Type> type = typeNamed(word))
      (made.type.kind == 0 ? made.type : made.source) = *type;
    else if (kSpaces.contains(word))
      made.space = kSpaces.at(word);
    else if (word == "ftz")
      made.flushes = true;
    else if (word == "sat")
      made.saturates = true;
    else if (word == "release" || word == "acq_rel" || word == "sc")
      made.releases = true;
    else if (word == "cc")
      made.setsCarry = true;
    else if (!kIgnored.contains(word))
      made.mode += word;
  }

  void classify(Instruction &made, const std::string &name) const {
    using enum Action;
    static const std::map<std::string, Action> kActions{{"ld", Load},
                                                        {"st", Store},
                                                        {"atom", Atomic},
                                                        {"cvta", Convert},
                                                        {"cvtato", Convert},
                                                        {"isspacep", TestSpace},
                                                        {"fence", Fence},
                                                        {"membar", Fence},
                                                        {"bra", Branch},
                                                        {"brx", Branch},
                                                        {"call", Call},
                                                        {"ret", Return},
                                                        {"exit", Exit},
                                                        {"trap", Trap},
                                                        {"bar", Barrier},
                                                        {"barrier", Barrier},
                                                        {"barwarp", WarpBarrier},
                                                        {"shfl", Shuffle},
                                                        {"shflup", Shuffle},
                                                        {"redux", Reduce},
                                                        {"activemask", ActiveMask}};
    const auto found = kActions.find(name == "atom" || name == "redux" ? name : name + made.mode);
    if (found != kActions.end())
      made.action = found->second == Return && kernel_ ? Exit : found->second;
    if (found == kActions.end() || made.action == Atomic || made.action == Reduce) {
      made.calculate = findCalculation(name, made);
      if (!made.calculate)
        refuse(made.text);
    }
  }

  std::vector<ParameterSlot> argumentList() {
    std::vector<ParameterSlot> slots;
    for (bool isOpen = accept("("); isOpen && !accept(")"); accept(",")) {
      const Symbol &symbol = symbols_.at(take());
      slots.push_back({static_cast<uint32_t>(symbol.operand.constant), symbol.bytes});
    }
    accept(",");
    return slots;
  }

  void operands(Instruction &made, bool isMove) {
    for (; peek() != ";"; accept(",")) {
      if (accept("[")) {
        made.operands.push_back(operand(&made.space));
        expect("]");
      } else if (accept("{")) {
        if (isMove)
          made.action = made.operands.empty() ? Action::Unpack : Action::Pack;
        for (made.width = 0; !accept("}"); accept(","), ++made.width)
          made.operands.push_back(operand());
      } else if (made.action == Action::Shuffle && accept("|")) {
        made.inRange = operand();
      } else if (made.action == Action::Branch && !symbols_.contains(peek())) {
        jumps_.emplace_back(module_.code.size(), take());
      } else {
        made.operands.push_back(operand());
      }
    }
  }

  void instruction() {
    Instruction made;
    if (accept("@")) {
      made.isGuardNegated = accept("!");
      made.guard = operand();
    }
    made.text = take();
    const std::string name = made.text.substr(0, made.text.find('.'));
    for (size_t dot = made.text.find('.'); dot != std::string::npos;) {
      const size_t end = made.text.find('.', dot + 1);
      modifier(made, made.text.substr(dot + 1, end - dot - 1));
      dot = end;
    }
    classify(made, name);
    if (made.action == Action::Call) {
      PendingCall &call =
          calls_.emplace_back(PendingCall{.index = module_.code.size(), .results = argumentList()});
      call.callee = take();
      accept(",");
      call.parameters = argumentList();
    } else {
      // A plain branch takes the first of its one target.
      if (name == "bra")
        made.operands.emplace_back();
      operands(made, name == "mov");
    }
    expect(";");
    module_.code.push_back(std::move(made));
  }

  void link(const PendingCall &call) {
    const auto callee = functions_.find(call.callee);
    if (callee == functions_.end() || callee->second.parameters.size() != call.parameters.size())
      refuse("the function " + call.callee);
    Instruction &made = module_.code[call.index];
    made.operands = {{kZero, callee->second.start}};
    for (size_t index = 0; index < call.parameters.size(); ++index)
      made.copiesIn.push_back({callee->second.parameters[index].offset,
                               call.parameters[index].offset, call.parameters[index].bytes});
    for (const ParameterSlot &result : call.results)
      made.copiesOut.push_back({result.offset, callee->second.results.at(0).offset, result.bytes});
  }

  Module &module_;
  std::vector<std::string> tokens_;
  size_t next_ = 0;
  std::map<std::string, Symbol> symbols_;
  std::map<std::string, Function> functions_;
  std::map<std::string, std::vector<std::string>> tables_;
  std::vector<std::pair<size_t, std::string>> jumps_;
  std::vector<PendingCall> calls_;
  uint32_t commonSharedBytes_ = 0;
  Kernel *kernel_ = nullptr;
};

} // namespace

Module::Module(std::string_view text) {
  try {
    Parser(*this, text).run();
  } catch (const std::logic_error &error) {
    refuse(error.what());
  }
}

Module::~Module() {
  for (const uint64_t address : variables)
    freeBlock(address);
}
