#include "formats/weights/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

class TreeBuilder final : public nlohmann::json::json_sax_t {
 public:
  TreeBuilder(Failure failure, std::string_view what) : failure_(failure), what_(what) {}

  Json take() { return std::move(root_); }

  bool null() override { return scalar(Json::Kind::null, "null"); }

  bool boolean(bool value) override {
    return scalar(Json::Kind::boolean, value ? "true" : "false", value ? 1 : 0);
  }

  bool number_integer(int64_t value) override {
    return scalar(Json::Kind::integer, std::to_string(value), value, static_cast<double>(value));
  }

  bool number_unsigned(uint64_t value) override {
    return std::in_range<int64_t>(value)
               ? number_integer(static_cast<int64_t>(value))
               : number_float(static_cast<double>(value), std::to_string(value));
  }

  bool number_float(double value, const std::string& text) override {
    std::string spelling = text;
    std::ranges::replace(spelling, ',', '.');  // the parser puts in the locale's decimal mark
    return scalar(Json::Kind::real, spelling, 0, value);
  }

  bool string(std::string& text) override { return scalar(Json::Kind::string, text); }

  bool binary(binary_t& /*bytes*/) override { return false; }  // JSON text has none

  bool key(std::string& text) override {
    key_ = text;
    return true;
  }

  bool start_array(std::size_t /*size*/) override { return open(Json::Kind::array); }
  bool start_object(std::size_t /*size*/) override { return open(Json::Kind::object); }

  bool end_array() override {
    open_.pop_back();
    return true;
  }

  bool end_object() override {
    std::vector<Json>& members = open_.back()->items;
    std::sort(members.begin(), members.end(),
              [](const Json& a, const Json& b) { return a.key < b.key; });
    const auto twin =
        std::adjacent_find(members.begin(), members.end(),
                           [](const Json& a, const Json& b) { return a.key == b.key; });
    if (twin != members.end()) {
      fail(failure_, what_, " has the key ", Quoted{twin->key}, " twice");
    }
    open_.pop_back();
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    fail(failure_, what_, " is not valid JSON at byte ", position);
  }

 private:
  Json& add(Json::Kind kind) {
    if (++values_ > kMaxJsonValues) {
      fail(failure_, what_, " has more than ", kMaxJsonValues, " JSON values");
    }
    Json& value = open_.empty() ? root_ : open_.back()->items.emplace_back();
    value.kind = kind;
    value.key = std::exchange(key_, {});
    return value;
  }

  bool scalar(Json::Kind kind, std::string text, int64_t integer = 0, double real = 0) {
    Json& value = add(kind);
    value.text = std::move(text);
    value.integer = integer;
    value.real = real;
    return true;
  }

  bool open(Json::Kind kind) {
    if (open_.size() == kMaxJsonDepth) {
      fail(failure_, what_, " is nested more than ", kMaxJsonDepth, " levels deep");
    }
    open_.push_back(&add(kind));
    return true;
  }

  Failure failure_;
  std::string_view what_;
  Json root_;
  std::vector<Json*> open_;  // only the last one grows, so the pointers stay valid
  std::string key_;
  std::size_t values_ = 0;
};

}  // namespace

const Json* Json::find(std::string_view name) const {
  const auto member = std::partition_point(items.begin(), items.end(),
                                           [&](const Json& item) { return item.key < name; });
  return member != items.end() && member->key == name ? &*member : nullptr;
}

Json parse_json(std::string_view text, Failure failure, std::string_view what) {
  // The parser would take a zero byte for the end, and ignore what follows.
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    fail(failure, what, " is not valid JSON: byte ", zero + 1, " is zero");
  }
  TreeBuilder builder(failure, what);
  nlohmann::json::sax_parse(text.begin(), text.end(), &builder);
  return builder.take();
}

std::string to_json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string valid_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) {
    return std::string(text);
  }
  return parse_json(to_json_string(std::string(text)), Failure::bad_file, "a name").text;
}

std::string to_json_number(double number) { return nlohmann::json(number).dump(); }

}  // namespace lanemath
