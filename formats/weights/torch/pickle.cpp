#include "formats/weights/torch/pickle.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>
#include <utility>

#include "dispatch/runtime/error.h"
#include "formats/weights/little_endian.h"

namespace lanemath {
namespace {

// Named as in Python's pickletools.
// clang-format off
enum class Opcode : uint8_t {
  mark = '(', empty_tuple = ')', stop = '.', pop = '0', pop_mark = '1', dup = '2', binbytes = 'B',
  short_binbytes = 'C', binfloat = 'G', text_int = 'I', binint = 'J', binint1 = 'K',
  text_long = 'L', binint2 = 'M', none = 'N', binpersid = 'Q', reduce = 'R', binstring = 'T',
  short_binstring = 'U', binunicode = 'X', empty_list = ']', append = 'a', build = 'b',
  global = 'c', dict = 'd', appends = 'e', binget = 'h', long_binget = 'j', list = 'l', obj = 'o',
  binput = 'q', long_binput = 'r', setitem = 's', tuple = 't', setitems = 'u', empty_dict = '}',
  proto = 0x80, newobj, ext1, ext2, ext4, tuple1, tuple2, tuple3, newtrue, newfalse, long1, long4,
  short_binunicode, binunicode8, binbytes8, empty_set, additems, frozenset, newobj_ex,
  stack_global, memoize, frame, bytearray8,
};
// clang-format on

// The bytes of a range, in order.
class PickleInput {
 public:
  PickleInput(const ByteSource& source, Range range) : source_(source), left_(range) {}

  [[nodiscard]] std::size_t position() const { return left_.begin; }

  // They last until the next call.
  std::string_view take(std::size_t count) {
    constexpr std::size_t kBlockBytes = 16 << 10;
    const std::size_t start = position();
    skip(count);
    require_pickle_limit(source_, taken_ += count, kMaxPickleBytes, "bytes");
    if (position() > block_start_ + block_.size()) {
      block_start_ = start;
      block_ = source_.read_text(start, std::min(left_.end - start, std::max(count, kBlockBytes)));
    }
    return std::string_view(block_).substr(start - block_start_, count);
  }

  void skip(std::size_t count) {
    if (count > left_.size()) {
      fail(Failure::bad_file, source_.name(), " is truncated or damaged: its pickle ends too soon");
    }
    left_.begin += count;
  }

  uint64_t number(std::size_t bytes) { return little_endian(take(bytes)); }
  std::size_t size(std::size_t bytes) { return as_size(number(bytes)); }

  std::string line() {
    std::string text;
    for (char c = take(1)[0]; c != '\n'; c = take(1)[0]) {
      text += c;
      require_pickle_limit(source_, text.size(), kMaxPickleText, "bytes in a name");
    }
    return text;
  }

 private:
  const ByteSource& source_;
  Range left_;
  std::string block_;
  std::size_t block_start_ = 0;
  std::size_t taken_ = 0;
};

// A pickle is a program for a stack machine, without jumps.
class Unpickler {
 public:
  Unpickler(const ByteSource& source, Range range) : source_(source), input_(source, range) {}

  Pickle run() {
    for (Opcode opcode = next_opcode(); opcode != Opcode::stop; opcode = next_opcode()) {
      if (const std::optional<PickleValue> result = step(opcode)) {
        stack_.push_back(*result);
      }
    }
    return {pop(), std::move(objects_), input_.position()};
  }

 private:
  Opcode next_opcode() {
    require_pickle_limit(source_, ++steps_, kMaxPickleSteps, "steps");
    return static_cast<Opcode>(input_.number(1));
  }

  // Returns what the opcode pushes.
  std::optional<PickleValue> step(Opcode opcode) {
    using enum Opcode;
    // clang-format off
    switch (opcode) {
      case none:             return PickleValue();
      case newtrue:          return true;
      case newfalse:         return false;
      case binint1:          return static_cast<int64_t>(input_.number(1));
      case binint2:          return static_cast<int64_t>(input_.number(2));
      case binint:           return read_integer(4);
      case long1:            return read_integer(input_.size(1));
      case long4:            return read_integer(input_.size(4));
      case text_int:
      case text_long:        return read_decimal();
      case binfloat:         return std::bit_cast<double>(__builtin_bswap64(input_.number(8)));

      case short_binstring:  // Python 2's
      case short_binunicode: return read_string(input_.size(1));
      case binstring:
      case binunicode:       return read_string(input_.size(4));
      case binunicode8:      return read_string(input_.size(8));
      case short_binbytes:   return pass_over(input_.size(1));
      case binbytes:         return pass_over(input_.size(4));
      case binbytes8:
      case bytearray8:       return pass_over(input_.size(8));
      case ext1:             return pass_over(1);
      case ext2:             return pass_over(2);
      case ext4:             return pass_over(4);

      case empty_tuple:
      case empty_list:
      case empty_set:        return make(PickleKind::sequence);
      case tuple1:           return gather(PickleKind::sequence, 1);
      case tuple2:           return gather(PickleKind::sequence, 2);
      case tuple3:           return gather(PickleKind::sequence, 3);
      case tuple:
      case list:
      case frozenset:        return gather(PickleKind::sequence, close_mark());
      case empty_dict:       return gather(PickleKind::dictionary, 0);
      case dict:             return gather(PickleKind::dictionary, close_mark());
      case append:           extend(1, false); break;
      case appends:
      case additems:         extend(close_mark(), false); break;
      case setitem:          extend(2, true); break;
      case setitems:         extend(close_mark(), true); break;

      case global:           return read_global();
      case stack_global:     return pop_global();
      case newobj_ex:        drop(1); return pop_call();
      case reduce:
      case newobj:           return pop_call();
      case obj:              return pop_old_instance();
      case binpersid:        return make({.kind = PickleKind::reference, .arguments = this->pop()});
      case build:            set_state(this->pop()); break;

      case binput:           remember(input_.size(1)); break;
      case long_binput:      remember(input_.size(4)); break;
      case memoize:          remember(memo_.size()); break;
      case binget:           return recall(input_.size(1));
      case long_binget:      return recall(input_.size(4));

      case mark:             open_mark(); break;
      case Opcode::pop:      drop(1); break;
      case pop_mark:         drop(close_mark()); break;
      case dup:              return top(1).front();
      case proto:            expect(input_.number(1) <= 5, "a protocol above 5"); break;
      case frame:            input_.skip(8); break;
      default:               expect(false, "an unknown opcode");
    }
    // clang-format on
    return std::nullopt;
  }

  void expect(bool condition, const char* fault) const {
    if (!condition) {
      fail(Failure::bad_file, source_.name(), " is damaged: its pickle has ", fault,
           " before byte ", input_.position());
    }
  }

  // The stack.

  std::span<const PickleValue> top(std::size_t count) {
    expect(count <= stack_.size() - (marks_.empty() ? 0 : marks_.back()), "too few operands");
    return std::span(stack_).last(count);
  }

  void drop(std::size_t count) { stack_.resize(stack_.size() - top(count).size()); }

  PickleValue pop() {
    const PickleValue value = top(1).front();
    stack_.pop_back();
    return value;
  }

  void open_mark() {
    marks_.push_back(stack_.size());
    require_pickle_limit(source_, marks_.size(), kMaxPickleDepth, "levels of nesting");
  }

  // Returns how many values follow it.
  std::size_t close_mark() {
    expect(!marks_.empty(), "a missing mark");
    const std::size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return count;
  }

  // Picklers number what they remember from 0 or 1 up, so the memo can be an array.
  void remember(std::size_t index) {
    expect(index <= steps_ + UINT8_MAX, "a memo index out of range");
    memo_.resize(std::max(memo_.size(), index + 1));
    memo_[index] = top(1).front();
  }

  std::optional<PickleValue> recall(std::size_t index) {
    expect(index < memo_.size() && memo_[index].has_value(), "a memo index that was never set");
    return memo_[index];
  }

  // Values.

  PickleObject* make(PickleObject object) {
    require_pickle_limit(source_, objects_.size() + 1, kMaxPickleObjects, "objects");
    return &objects_.emplace_back(std::move(object));
  }

  PickleObject* make(PickleKind kind, std::string text = {}) {
    return make({.kind = kind, .text = std::move(text)});
  }

  [[nodiscard]] Range last(std::size_t bytes) const {
    return {input_.position() - bytes, input_.position()};
  }

  PickleValue pass_over(std::size_t bytes) {
    input_.skip(bytes);
    return make({.kind = PickleKind::other, .bytes = last(bytes)});
  }

  PickleValue read_integer(std::size_t bytes) {
    if (bytes > sizeof(int64_t)) {
      return pass_over(bytes);
    }
    const std::size_t unused_bits = (64 - 8 * bytes) % 64;
    return static_cast<int64_t>(input_.number(bytes) << unused_bits) >> unused_bits;
  }

  PickleValue read_decimal() {
    const std::string digits = input_.line();
    if (digits == "00" || digits == "01") {
      return digits == "01";
    }
    int64_t value = 0;
    const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return result.ec == std::errc() ? PickleValue(value) : make(PickleKind::other);
  }

  PickleValue read_string(std::size_t bytes) {
    std::string text(input_.take(std::min(bytes, kMaxPickleText + 1)));
    input_.skip(bytes - text.size());
    return make({.kind = PickleKind::string, .text = std::move(text), .bytes = last(bytes)});
  }

  PickleValue read_global() {
    const std::string module = input_.line();
    return make(PickleKind::global, module + "." + input_.line());
  }

  PickleValue pop_global() {
    const std::string_view name = pop().text();
    return make_named(PickleKind::global, std::string(pop().text()).append(".").append(name));
  }

  // A name can be repeated from the memo at no cost to the file, so it counts towards the size.
  PickleObject* make_named(PickleKind kind, std::string name) {
    require_pickle_limit(source_, name_bytes_ += name.size(), kMaxPickleBytes, "bytes of names");
    return make(kind, std::move(name));
  }

  PickleValue pop_call() {
    const PickleValue arguments = pop();
    PickleValue callee = pop();
    // Before 1.6, torch.save refers to a module's class as ("module", class, file, source).
    if (callee.is(PickleKind::reference)) {
      callee = callee.object()->arguments.item(1);
    }
    PickleObject* call = make_named(PickleKind::call, std::string(callee.name()));
    call->arguments = arguments;
    return call;
  }

  PickleValue pop_old_instance() {
    const std::size_t count = close_mark();
    expect(count > 0, "too few operands");
    stack_.emplace_back(gather(PickleKind::sequence, count - 1));
    return pop_call();
  }

  void move_into(PickleObject& object, std::size_t count, bool as_entries) {
    expect(!as_entries || count % 2 == 0, "a key without a value");
    // Of an object that is both a list and a dictionary, whichever comes first is kept.
    if (object.contents.empty() || object.has_entries == as_entries) {
      const std::span<const PickleValue> values = top(count);
      object.has_entries = as_entries;
      object.contents.insert(object.contents.end(), values.begin(), values.end());
    }
    drop(count);
  }

  PickleObject* gather(PickleKind kind, std::size_t count) {
    PickleObject* object = make(kind);
    move_into(*object, count, kind == PickleKind::dictionary);
    return object;
  }

  PickleObject& object_under(std::size_t count) {
    const PickleValue value = top(count + 1).front();
    expect(value.object() != nullptr, "a number where an object belongs");
    return *std::get<PickleObject*>(value);
  }

  void extend(std::size_t count, bool as_entries) {
    move_into(object_under(count), count, as_entries);
  }

  void set_state(PickleValue state) { object_under(0).state = state; }

  const ByteSource& source_;
  PickleInput input_;
  std::deque<PickleObject> objects_;
  std::vector<PickleValue> stack_;
  std::vector<std::size_t> marks_;
  std::vector<std::optional<PickleValue>> memo_;
  std::size_t steps_ = 0;
  std::size_t name_bytes_ = 0;
};

}  // namespace

const PickleObject* PickleValue::object() const {
  PickleObject* const* pointer = std::get_if<PickleObject*>(this);
  return pointer == nullptr ? nullptr : *pointer;
}

bool PickleValue::is(PickleKind kind) const {
  return object() != nullptr && object()->kind == kind;
}

std::string_view PickleValue::text() const {
  return is(PickleKind::string) ? object()->text : std::string_view();
}

std::string_view PickleValue::name() const {
  return is(PickleKind::global) || is(PickleKind::call) ? object()->text : std::string_view();
}

std::span<const PickleValue> PickleValue::items() const {
  if (object() == nullptr || object()->has_entries) {
    return {};
  }
  return object()->contents;
}

std::span<const PickleValue> PickleValue::entries() const {
  if (object() == nullptr || !object()->has_entries) {
    return {};
  }
  return object()->contents;
}

PickleValue PickleValue::item(std::size_t index) const {
  return index < items().size() ? items()[index] : PickleValue();
}

PickleValue PickleValue::entry(std::string_view key) const {
  const std::span<const PickleValue> pairs = entries();
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    if (pairs[i].text() == key) {
      return pairs[i + 1];
    }
  }
  return {};
}

void require_pickle_limit(const ByteSource& source, std::size_t count, std::size_t limit,
                          const char* what) {
  if (count > limit) {
    fail(Failure::bad_file, "the pickle in ", source.name(), " has more than ", limit, " ", what,
         ", which is the limit. Save the model's state_dict alone");
  }
}

Pickle read_pickle(const ByteSource& source, Range range) { return Unpickler(source, range).run(); }

}  // namespace lanemath
