// The bytes of torch.save's files, valid or not. Pickles are written piece by piece.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace lanemath::test {

namespace pickled {

// Each gives the opcodes that push one value.
std::string integer(int64_t value);
std::string text(const std::string& value);
std::string global(const std::string& module, const std::string& name);
std::string tuple(const std::string& items);
std::string dictionary(const std::string& keys_and_values);
std::string call(const std::string& module, const std::string& name, const std::string& arguments);

// A view of the storage "0".
std::string tensor(int64_t offset, const std::vector<int64_t>& shape,
                   const std::vector<int64_t>& strides, const std::string& type = "FloatStorage");

}  // namespace pickled

// In the zip64 form, the offsets are as if `gap` bytes followed the first entry.
struct ZipForm {
  bool is_zip64 = false;
  uint64_t gap = 0;
};

std::string zip_of(const std::map<std::string, std::string>& entries, ZipForm form = {});

// An entry of an .npz file. The parts of its header are Python's literals.
std::string npy_of(const std::string& type, const std::string& shape, const std::string& elements,
                   const std::string& is_column_major = "False");

// Of the pickled value, with these floats as the storage "0".
std::string torch_archive(const std::string& value,
                          const std::vector<float>& storage = {1, 2, 3, 4, 5, 6});

// A file of tests/data/checkpoints.
std::string recorded_checkpoint(const std::string& name);

std::string repeated(const std::string& text, std::size_t count);

}  // namespace lanemath::test
