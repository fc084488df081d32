#include "cli/run/bindings.h"

#include "cli/command.h"
#include "cli/files.h"
#include "cli/run/npy.h"
#include "cli/run/png.h"
#include "cli/terminal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

namespace lanewise::cli {
namespace {

constexpr ScalarType kByte{'u', 1};

std::string expectation(const Argument &argument) {
  const std::optional<ValueType> type = parseValueType(argument.baseTypeName);
  switch (argument.kind) {
  case ArgumentKind::Value:
  case ArgumentKind::Struct:
    if (!type)
      return fmt::format("a .npy file of {} bytes", argument.size);
    return type->width == 1
               ? "one " + type->scalar.name()
               : fmt::format("{} {} values with commas between", type->width, type->scalar.name());
  case ArgumentKind::Pointer:
    return type ? fmt::format("a .npy file of {}, a PNG file, zeros:N or a list such as 1,2,3",
                              type->scalar.name())
                : "a .npy file or bytes:N";
  case ArgumentKind::LocalPointer:
    return type ? "local:N, for N elements" : "bytes:N";
  case ArgumentKind::Image:
    return "a PNG file, a .npy file or zeros:HEIGHT,WIDTH";
  case ArgumentKind::Pipe:
  case ArgumentKind::Queue:
    return "a pipe or a queue, which only a host program can make";
  case ArgumentKind::Sampler:
    break;
  }
  return "some of nearest, linear, none, clamp, clamp_to_edge, repeat, mirrored_repeat and "
         "normalized, with commas between";
}

Sampler parseSampler(std::string_view text) {
  static const std::map<std::string_view, cl_addressing_mode> kModes{
      {"none", CL_ADDRESS_NONE},
      {"clamp", CL_ADDRESS_CLAMP},
      {"clamp_to_edge", CL_ADDRESS_CLAMP_TO_EDGE},
      {"repeat", CL_ADDRESS_REPEAT},
      {"mirrored_repeat", CL_ADDRESS_MIRRORED_REPEAT}};
  Sampler sampler;
  for (const std::string_view word : splitAtCommas(text)) {
    if (kModes.contains(word))
      sampler.addressing = kModes.at(word);
    else if (word == "nearest" || word == "linear")
      sampler.filter = word == "linear" ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
    else if (word == "normalized")
      sampler.normalised = true;
    else
      throw Error(fmt::format("'{}' is none of those", word));
  }
  return sampler;
}

/// Whether a file's elements may be taken as the argument's with no change of meaning.
bool isCompatible(ScalarType given, ScalarType wanted) {
  if (given.kind == 'b')
    return wanted.bytes == 1;
  return given == wanted || (given.kind == 'c' && ScalarType{'f', given.bytes / 2} == wanted);
}

/// The value of a channel that is fully on. A PNG takes integers of 32 bits as it does bytes.
double fullScale(ScalarType type) {
  if (type.kind == 'f')
    return 1;
  return type.bytes > 2 ? 0xff : (1 << (8 * type.bytes - (type.kind == 'i'))) - 1;
}

Array asFractions(const Array &picture, ScalarType type) {
  Array fractions = zeros(type, picture.shape);
  const double full = fullScale(picture.type);
  for (uint64_t index = 0; index < picture.size(); ++index)
    fractions.setNumber(index, picture.number(index) / full);
  return fractions;
}

bool isVectorOfThree(const Argument &argument) {
  const std::optional<ValueType> type = parseValueType(argument.baseTypeName);
  return type && type->width == 3;
}

/// Reads the value of one argument. Its errors say only what is wrong with the text.
class Reader {
public:
  Reader(const Argument &argument, const std::string &text, const BindingRules &rules)
      : binding_{.argument = argument}, type_(parseValueType(argument.baseTypeName)), text_(text),
        rules_(rules) {}

  Binding read() && {
    switch (binding_.argument.kind) {
    case ArgumentKind::Value:
    case ArgumentKind::Struct:
      readValue();
      break;
    case ArgumentKind::Pointer:
      readBuffer();
      break;
    case ArgumentKind::LocalPointer:
      readLocalSize();
      break;
    case ArgumentKind::Image:
      readImage();
      break;
    case ArgumentKind::Sampler:
      binding_.sampler = parseSampler(text_);
      break;
    case ArgumentKind::Pipe:
    case ArgumentKind::Queue:
      throw Error("it cannot be given here");
    }
    if (binding_.isMemory() && text_ != "null")
      requireSize(array_.data.size());
    binding_.array = std::move(array_);
    return std::move(binding_);
  }

private:
  void readValue() {
    if (!type_ || hasExtension(text_, ".npy")) {
      loadTyped();
    } else {
      array_ = parseNumbers(text_, type_->scalar);
      if (array_.size() != type_->width)
        throw Error(fmt::format("the number of values is {}", array_.size()));
    }
    padVectorsOfThree();
    if (array_.data.size() != binding_.argument.size)
      throw Error(fmt::format("it holds {} bytes", array_.data.size()));
  }

  void readBuffer() {
    std::error_code ignored;
    if (text_ == "null")
      return;
    if (const std::optional<Shape> shape = shapeAfter("bytes:"))
      return makeZeros(kByte, *shape);
    if (std::optional<Shape> shape = shapeAfter("zeros:")) {
      if (elementType().width > 1)
        shape->push_back(type_->width);
      makeZeros(type_->scalar, *shape);
    } else if (type_ && text_.find_first_not_of("0123456789.,+-e") == std::string::npos &&
               !std::filesystem::exists(text_, ignored)) {
      // A lone number is more likely a size that lacks its prefix than a buffer's contents.
      if (text_.find(',') == std::string::npos)
        throw Error("a list of one value ends in a comma");
      array_ = parseNumbers(text_.substr(0, text_.size() - text_.ends_with(',')), type_->scalar);
    } else {
      const bool isPicture = loadTyped();
      if (type_ && type_->width != 3)
        requireWholeVectorsInRows(isPicture);
    }
    padVectorsOfThree();
    if (type_ && array_.data.size() % (type_->storedWidth() * type_->scalar.bytes) != 0)
      throw Error(fmt::format("its {} values do not make whole vectors", array_.size()));
  }

  /// A vector that spanned the last axis would mix the channels of two pixels, or two rows. Only
  /// vectors that are too long to be meant as one pixel take a picture as a run of samples.
  void requireWholeVectorsInRows(bool isPicture) const {
    if (isPicture && type_->width == 2 && (array_.shape.size() != 3 || array_.shape[2] != 2))
      throw Error("its pixels do not have 2 channels");
    if (isPicture || array_.shape.size() < 2)
      return;
    const uint64_t values = array_.shape.back() * (array_.type.bytes / type_->scalar.bytes);
    if (values % type_->width != 0)
      throw Error(fmt::format("the last axis of its shape ({}) does not make whole vectors of {}; "
                              "pad that axis, or use .ravel() to regroup the values",
                              fmt::join(array_.shape, ", "), type_->width));
  }

  void readLocalSize() {
    if (const std::optional<Shape> shape = shapeAfter("local:"))
      binding_.localBytes = byteCount(*shape, elementType().storedWidth() * type_->scalar.bytes);
    else if (const std::optional<Shape> bytes = shapeAfter("bytes:"))
      binding_.localBytes = byteCount(*bytes, 1);
    else
      throw Error("local memory has only a size");
    requireSize(binding_.localBytes);
  }

  void readImage() {
    const size_t axes = axisCount(binding_.argument.imageShape);
    const TexelType use = binding_.argument.texelType;
    const bool isUseKnown = use != TexelType::None && use != TexelType::Several;
    binding_.holdsIntegers = isUseKnown ? use != TexelType::Float : rules_.integerImages;
    if (std::optional<Shape> shape = shapeAfter("zeros:")) {
      if (shape->size() == axes)
        shape->push_back(4);
      const char integer = use == TexelType::Signed ? 'i' : 'u';
      makeZeros({binding_.holdsIntegers ? integer : 'f', 4}, *shape);
    } else {
      load(/*asRgba=*/true);
    }
    if (array_.shape.size() == axes)
      array_.shape.push_back(1);
    if (array_.shape.size() != axes + 1 || array_.shape.back() > 4)
      throw Error(fmt::format("its shape ({}) is not {} lengths and up to 4 channels",
                              fmt::join(array_.shape, ", "), axes));
    if (!array_.type.isNumber() || array_.type.bytes > 4)
      throw Error(fmt::format("an image cannot hold {}", array_.type.name()));
    if (isUseKnown && (array_.type.kind == 'f' || array_.type.bytes == 4) &&
        (array_.type.kind == 'f') == binding_.holdsIntegers)
      throw Error(fmt::format("it holds {}, but the kernel uses it as an image of {}",
                              array_.type.name(), binding_.holdsIntegers ? "integers" : "floats"));
    if (array_.shape.back() == 3) {
      padLastAxis();
      for (uint64_t alpha = 3; alpha < array_.size(); alpha += 4)
        array_.setNumber(alpha, fullScale(array_.type));
    }
  }

  const ValueType &elementType() const {
    if (!type_)
      throw Error("the size of its elements is not known");
    return *type_;
  }

  std::optional<Shape> shapeAfter(std::string_view prefix) const {
    if (!text_.starts_with(prefix))
      return std::nullopt;
    return parseShape(text_.substr(prefix.size()));
  }

  void requireSize(uint64_t bytes) const {
    if (bytes == 0)
      throw Error("it is empty");
    if (bytes > rules_.maxBytes)
      throw Error(fmt::format("its {} are more than the device's limit of {}", formatBytes(bytes),
                              formatBytes(rules_.maxBytes)));
  }

  void makeZeros(ScalarType type, const Shape &shape) {
    requireSize(byteCount(shape, type.bytes));
    array_ = zeros(type, shape);
  }

  /// Returns whether the file was a picture.
  bool load(bool asRgba) {
    const std::vector<uint8_t> file = readFile(text_);
    const std::string_view bytes(reinterpret_cast<const char *>(file.data()), file.size());
    if (bytes.starts_with("PK"))
      throw Error("it is a .npz archive; numpy.save writes one array as .npy");
    if (!isPng(bytes) && !isNpy(bytes))
      throw Error("it is neither a .npy file nor a PNG file");
    array_ = isPng(bytes) ? decodePng(bytes, asRgba) : decodeNpy(bytes);
    return isPng(bytes);
  }

  /// Returns whether the file was a picture.
  bool loadTyped() {
    const bool isPicture = load(/*asRgba=*/type_ && type_->storedWidth() == 4);
    if (isPicture && type_ && type_->scalar.kind == 'f')
      array_ = asFractions(array_, type_->scalar);
    if (isPicture && array_.shape.back() == 1)
      array_.shape.pop_back();
    if (isPicture && type_ && type_->width == 3)
      binding_.unpaddedLength = 3;
    if (!type_ || isCompatible(array_.type, type_->scalar))
      return isPicture;
    throw Error(fmt::format(
        "it holds {}{}", array_.type.name(),
        isPicture ? "" : fmt::format("; convert it with .astype(numpy.{})", type_->scalar.name())));
  }

  void padVectorsOfThree() {
    if (!type_ || type_->width != 3)
      return;
    if (array_.type.kind == 'c')
      throw Error("complex numbers do not make vectors of 3");
    if (array_.shape.empty() || (array_.shape.back() != 3 && array_.shape.back() != 4))
      throw Error("its last axis has neither 3 nor 4 values");
    if (array_.shape.back() == 3)
      padLastAxis();
  }

  void padLastAxis() {
    binding_.unpaddedLength = array_.shape.back();
    array_ = withLastAxis(array_, 4);
  }

  Binding binding_;
  Array array_;
  std::optional<ValueType> type_;
  const std::string &text_;
  const BindingRules &rules_;
};

std::string signature(const KernelManifest &kernel) {
  std::vector<std::string> declarations;
  std::ranges::transform(kernel.arguments, std::back_inserter(declarations), declaration);
  return fmt::format("{}({})", kernel.name, fmt::join(declarations, ", "));
}

} // namespace

Array resultOf(const Binding &binding) {
  return binding.unpaddedLength ? withLastAxis(binding.array, binding.unpaddedLength)
                                : binding.array;
}

Array pictureOf(const Binding &binding) {
  Array picture = resultOf(binding);
  const bool isImage = binding.argument.kind == ArgumentKind::Image;
  if (isImage && !binding.holdsIntegers && picture.type.kind == 'i' && picture.type.bytes <= 2)
    picture = asFractions(picture, {'f', 4});
  // Neither the padding of a vector of three nor the green of a red and green image is alpha.
  if (picture.shape.size() == 3 &&
      (isImage ? picture.shape[2] == 2 : isVectorOfThree(binding.argument)))
    return withLastAxis(picture, 3);
  return picture;
}

std::string declaration(const Argument &argument) {
  constexpr std::array kSpaces{"", "global ", "constant ", "local ", ""};
  const bool isPointer = argument.typeName.ends_with('*');
  return fmt::format("{}{} {}", isPointer ? kSpaces[static_cast<int>(argument.addressSpace)] : "",
                     argument.typeName, argument.name);
}

size_t axisCount(ImageShape shape) {
  if (shape == ImageShape::Line || shape == ImageShape::LineBuffer)
    return 1;
  return shape == ImageShape::Plane || shape == ImageShape::LineArray ? 2 : 3;
}

std::pair<size_t, std::string> parseAssignment(const KernelManifest &kernel,
                                               const std::string &word) {
  const size_t sign = word.find('=');
  if (sign == std::string::npos)
    throw UsageError(fmt::format("expected NAME=VALUE for an argument of {}, but got '{}'",
                                 signature(kernel), word));
  const std::string name = word.substr(0, sign);
  const auto found = std::ranges::find(kernel.arguments, name, &Argument::name);
  if (found == kernel.arguments.end())
    throw UsageError(fmt::format("'{}' is no argument of {}", name, signature(kernel)));
  return {found - kernel.arguments.begin(), word.substr(sign + 1)};
}

std::vector<Binding> bindArguments(const KernelManifest &kernel,
                                   const std::vector<std::string> &words,
                                   const BindingRules &rules) {
  std::map<size_t, std::string> texts;
  for (const std::string &word : words)
    if (const auto [place, isNew] = texts.insert(parseAssignment(kernel, word)); !isNew)
      throw UsageError(
          fmt::format("argument '{}' is given twice", kernel.arguments[place->first].name));

  std::vector<Binding> bindings;
  for (const Argument &argument : kernel.arguments) {
    const std::string subject = fmt::format("argument '{}' ({}) takes {}", argument.name,
                                            declaration(argument), expectation(argument));
    const auto text = texts.find(bindings.size());
    if (text == texts.end())
      throw UsageError(fmt::format("{}, but was not given", subject));
    try {
      bindings.push_back(Reader(argument, text->second, rules).read());
    } catch (const Error &error) {
      throw UsageError(fmt::format("{}, but got '{}': {}", subject, text->second, error.what()));
    }
  }
  return bindings;
}

} // namespace lanewise::cli
