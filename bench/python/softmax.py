"""Softmax in PyTorch, into an output that already exists."""

from harness import Call, Case


def with_torch(case: Case) -> Call:
    import torch

    name, precision, axis = case.operation.split("-")
    function = getattr(torch, name)
    dim = int(axis.removeprefix("axis"))
    dtype = torch.float32 if precision == "f32" else torch.float64
    x = torch.empty(case.sizes, dtype=dtype).uniform_(-4, 4)
    y = torch.empty_like(x)
    return lambda: function(x, dim, out=y)
