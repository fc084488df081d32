#pragma once

namespace lanewise {

/// A view of a callable that outlives it. Unlike std::function, it never allocates.
template <typename Signature> class FunctionRef;

template <typename Result, typename... Parameters> class FunctionRef<Result(Parameters...)> {
public:
  template <typename Callable>
  FunctionRef(const Callable &callable)
      : callable_(&callable), call_([](const void *target, Parameters... parameters) -> Result {
          return (*static_cast<const Callable *>(target))(parameters...);
        }) {}

  Result operator()(Parameters... parameters) const { return call_(callable_, parameters...); }

private:
  const void *callable_;
  Result (*call_)(const void *, Parameters...);
};

} // namespace lanewise
