#include "graph/values/type.h"

#include <algorithm>
#include <array>

namespace lanemath::graph {
namespace {

struct TypeFacts {
  Type type;
  std::string_view stored_name;
  const char* name;
  std::size_t size;
  Type working;
};

constexpr auto kTypes = std::to_array<TypeFacts>({
    {Type::float32, "F32", "float32", 4, Type::float32},
    {Type::int64, "I64", "int64", 8, Type::int64},
    {Type::int32, "I32", "int32", 4, Type::int64},
    {Type::boolean, "BOOL", "bool", 1, Type::float32},
    {Type::int8, "I8", "int8", 1, Type::float32},
    {Type::uint8, "U8", "uint8", 1, Type::float32},
    {Type::float64, "F64", "float64", 8, Type::float64},
    {Type::float16, "F16", "float16", 2, Type::float32},
    {Type::bfloat16, "BF16", "bfloat16", 2, Type::float32},
});

const TypeFacts& facts_of(Type type) { return *std::ranges::find(kTypes, type, &TypeFacts::type); }

}  // namespace

std::size_t size_of(Type type) { return facts_of(type).size; }
bool is_real(Type type) { return type >= Type::float32 && type <= Type::bfloat16; }
Type working_type(Type type) { return facts_of(type).working; }

std::optional<Type> type_named(std::string_view dtype) {
  const auto found = std::ranges::find(kTypes, dtype, &TypeFacts::stored_name);
  return found == kTypes.end() ? std::nullopt : std::optional(found->type);
}

std::ostream& operator<<(std::ostream& text, Type type) { return text << facts_of(type).name; }

}  // namespace lanemath::graph
