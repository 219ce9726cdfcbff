#include "formats/weights/torch/names.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "formats/weights/json.h"

namespace lanemath {
namespace {

// Empty for anything but None, a flag or a finite number.
std::string scalar_as_json(PickleValue value) {
  if (const bool* flag = std::get_if<bool>(&value)) {
    return *flag ? "true" : "false";
  }
  if (const int64_t* integer = std::get_if<int64_t>(&value)) {
    return std::to_string(*integer);
  }
  if (const double* real = std::get_if<double>(&value)) {
    return std::isfinite(*real) ? to_json_number(*real) : "";
  }
  return value.object() == nullptr ? "null" : "";
}

// Empty for anything but a scalar, a short string or a short list of scalars.
std::string attribute_as_json(PickleValue value) {
  std::string json;
  if (value.is(PickleKind::string)) {
    json = to_json_string(std::string(value.text()));
  } else if (value.is(PickleKind::sequence)) {
    for (const PickleValue item : value.items()) {
      const std::string scalar = scalar_as_json(item);
      if (scalar.empty() || json.size() > kMaxPickleText) {
        return {};
      }
      json += (json.empty() ? "" : ",") + scalar;
    }
    json.insert(0, 1, '[').push_back(']');
  } else {
    json = scalar_as_json(value);
  }
  return json.size() <= kMaxPickleText ? json : "";
}

bool is_scripted(PickleValue value) { return value.name().starts_with("__torch__."); }

// The packed weights of a quantized layer.
bool is_script_object(PickleValue value) { return value.name() == "torch.ScriptObject"; }

bool changes_forward(std::string_view attribute, PickleValue value) {
  const bool is_hooks = attribute == "_forward_hooks" || attribute == "_forward_pre_hooks";
  return attribute == "forward" || (is_hooks && !value.entries().empty());
}

// Python's own floats and lists, and NumPy's scalars. A flag or an integer is a setting.
bool is_plain_numbers(PickleValue value) {
  const PickleValue first = value.item(0);
  return std::holds_alternative<double>(value) || std::holds_alternative<double>(first) ||
         std::holds_alternative<int64_t>(first) || value.name().ends_with(".multiarray.scalar");
}

// The parts without which a layer still loads, and is wrong. Settings such as "weight_decay" and
// "loss_scale" are none of them.
bool is_optional_part(std::string_view key) {
  const std::string_view field = key.substr(key.rfind('.') + 1);
  return field == "bias" || field.starts_with("bias_ih") || field.starts_with("bias_hh") ||
         field == "scale" || field == "scale_weight" ||
         (field.starts_with("weight_") &&
          (field.ends_with("_scale") || field.ends_with("_scale_inv")));
}

class Namer {
 public:
  Namer(const Source& source, const Storages& storages, const ScriptConstants& constants)
      : source_(source), tensors_(source, storages), constants_(constants) {}

  Contents run(PickleValue root) {
    visit(root);
    return std::move(contents_);
  }

 private:
  // An object stays closed while it is being visited, which ends a cycle, and for good if it gave
  // no name, so that a shared subtree without tensors is visited once.
  void visit(PickleValue value) {
    const PickleObject* object = value.object();
    if (is_tensor(value)) {
      add(tensors_.from_tensor(value, std::string_view(path_).substr(0, path_.size() - 1)));
      return;
    }
    if (object == nullptr || value.is(PickleKind::string) || !closed_.insert(object).second) {
      return;
    }
    require_at_most(++depth_, kMaxPickleDepth, "levels of nesting");
    const std::size_t names_before = names_;
    visit_parts(value);
    if (names_ != names_before) {
      closed_.erase(object);
    }
    --depth_;
  }

  void visit_parts(PickleValue value) {
    const PickleObject& object = *value.object();
    if (is_scripted(value) && !object.state.entries().empty()) {
      visit_scripted_module(value);
    } else if (lookup(object.state, "_modules").object() != nullptr) {
      visit_module(value);
    } else if (std::ranges::any_of(value.entries(), is_tensor)) {
      for_each_part(value, [&](PickleValue key, PickleValue part) { visit_in_state(key, part); });
    } else if (!object.contents.empty()) {
      for_each_part(value, [&](PickleValue key, PickleValue part) { visit_under(key, part); });
    } else if (value.name() == "collections.OrderedDict") {  // as Python 2 saved one
      for_each_part(object.arguments.item(0), [&](PickleValue /*index*/, PickleValue pair) {
        visit_under(pair.item(0), pair.item(1));
      });
    } else if (value.name().starts_with("torch.jit._pickle.")) {  // a typed list or dictionary
      visit(object.arguments.item(0));
    } else if (is_scripted(value) || is_script_object(value) || depth_ == 1) {
      // Other objects are inert, unless one is all that the file holds.
      visit(object.state.object() != nullptr ? object.state : object.arguments);
    }
  }

  void visit_module(PickleValue module) {
    const PickleValue state = module.object()->state;
    const PickleValue set = lookup(state, "_non_persistent_buffers_set");
    std::set<std::string_view> transient;
    // Before protocol 4 a set is a call on a list.
    for_each_part(set.is(PickleKind::call) ? set.object()->arguments.item(0) : set,
                  [&](PickleValue /*index*/, PickleValue name) { transient.insert(name.text()); });
    add_attribute(kClassKey, to_json_string(std::string(module.name())));
    for_each_part(state, [&](PickleValue key, PickleValue value) {
      const std::string_view name = key.text();
      if (name == "_parameters" || name == "_modules") {
        visit(value);
      } else if (name == "_buffers") {
        for_each_part(value, [&](PickleValue buffer_key, PickleValue buffer) {
          if (!transient.contains(buffer_key.text())) {
            visit_under(buffer_key, buffer);
          }
        });
      } else if (is_script_object(value) || (is_tensor(value) && is_optional_part(name))) {
        visit_under(key, value);
      } else if (changes_forward(name, value)) {
        add_attribute(kHooksKey, "true");
      } else {
        add_plain_attribute(name, value);
      }
    });
  }

  void visit_scripted_module(PickleValue module) {
    add_attribute(kClassKey, to_json_string(std::string(module.name())));
    if (const auto constants = constants_.find(module.name()); constants != constants_.end()) {
      for (const auto& [name, json] : constants->second) {
        add_attribute(name, json);
      }
    }
    for_each_part(module.object()->state, [&](PickleValue key, PickleValue value) {
      if (key.text() != "_flat_weights") {  // which repeats a recurrent module's tensors
        visit_under(key, value);
        add_plain_attribute(key.text(), value);
      }
    });
  }

  // Calls `use` with each key or index, and its value.
  template <class Use>
  void for_each_part(PickleValue container, const Use& use) {
    const std::span<const PickleValue> entries = container.entries();
    const std::span<const PickleValue> items = container.items();
    count_steps(entries.size() + items.size());
    for (std::size_t i = 0; i < entries.size(); i += 2) {
      const PickleValue key = entries[i];
      // A key that has no spelling, such as a tuple, goes by its position.
      const bool is_spelled = key.object() == nullptr || key.is(PickleKind::string);
      use(is_spelled ? key : static_cast<int64_t>(i / 2), entries[i + 1]);
    }
    for (std::size_t i = 0; i < items.size(); ++i) {
      use(static_cast<int64_t>(i), items[i]);
    }
  }

  PickleValue lookup(PickleValue dictionary, std::string_view key) {
    count_steps(dictionary.entries().size());
    return dictionary.entry(key);
  }

  void visit_under(PickleValue key, PickleValue value) {
    if (value.object() != nullptr) {
      const std::size_t size = path_.size();
      path_.append(key.is(PickleKind::string) ? std::string(key.text()) : scalar_as_json(key)) +=
          '.';
      visit(value);
      path_.resize(size);
    }
  }

  // Beside tensors, other numbers may be part of a layer, and passing over them would change it.
  // Elsewhere they are a history or a replay buffer, whose names could pass the limits.
  void visit_in_state(PickleValue key, PickleValue value) {
    const auto name = [&] { return path_ + std::string(key.text()); };
    if (key.is(PickleKind::string) && is_numpy_array(value)) {
      add(tensors_.from_numpy_array(value, name()));
    } else if (is_plain_numbers(value) && is_optional_part(key.text())) {
      add(tensors_.unreadable(name(), "PYTHON_NUMBERS"));
    } else {
      visit_under(key, value);
    }
  }

  void add(StoredTensor tensor) {
    count_name(tensor.name, tensor.dtype.size() + 2 * sizeof(int64_t) * tensor.shape.size());
    contents_.tensors.push_back(std::move(tensor));
  }

  void add_plain_attribute(std::string_view name, PickleValue value) {
    if (!name.empty() && !name.starts_with('_') && name != "training") {
      count_steps(std::min(value.items().size(), kMaxPickleText) + value.text().size());
      if (std::string json = attribute_as_json(value); !json.empty()) {
        add_attribute(name, std::move(json));
      }
    }
  }

  void add_attribute(std::string_view name, std::string json) {
    const std::string key = path_ + std::string(name);
    count_name(key, json.size());
    contents_.metadata.insert_or_assign(valid_utf8(key), std::move(json));
  }

  void count_name(std::string_view name, std::size_t other_bytes) {
    require_at_most(name.size(), kMaxPickleText, "bytes in a name");
    require_at_most(++names_, kMaxPickleNames,
                    "names of tensors and attributes, counting each path to a shared one");
    require_at_most(name_bytes_ += name.size() + other_bytes, kMaxPickleNameBytes,
                    "bytes of names, shapes and attributes");
  }

  void count_steps(std::size_t count) {
    require_at_most(steps_ += count, kMaxPickleSteps,
                    "steps, counting each path to what is shared");
  }

  void require_at_most(std::size_t count, std::size_t limit, const char* what) const {
    require_pickle_limit(*source_, count, limit, what);
  }

  const Source& source_;
  PickledTensors tensors_;
  const ScriptConstants& constants_;
  Contents contents_;
  std::string path_;  // each part with its dot
  std::unordered_set<const PickleObject*> closed_;
  std::size_t depth_ = 0;
  std::size_t steps_ = 0;
  std::size_t names_ = 0;
  std::size_t name_bytes_ = 0;
};

}  // namespace

Contents name_contents(PickleValue root, const Source& source, const Storages& storages,
                       const ScriptConstants& constants) {
  return Namer(source, storages, constants).run(root);
}

}  // namespace lanemath
