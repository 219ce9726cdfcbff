"""PyTorch's optimizers. The fused ones are called directly, without the cost of Optimizer.step."""

import itertools

from harness import Call, Case

STEP = 100


def with_torch(case: Case) -> Call:
    import torch

    if case.operation == "Adam-rows":
        return sparse_adam(*case.sizes)

    tensors, n = case.sizes
    values, grads = ([torch.rand(n) * 2 - 1 for _ in range(tensors)] for _ in range(2))
    first, second = ([torch.zeros(n) for _ in range(tensors)] for _ in range(2))
    steps = [torch.tensor(float(STEP))] * tensors

    if case.operation == "Adam-idle":
        grads = [torch.zeros(n)]
        first, second = ([torch.full((n,), 1e-44)] for _ in range(2))
    if case.operation == "SGD":
        sgd = {"momentum": 0.9, "dampening": 0.0, "nesterov": False, "is_first_step": False}
        return lambda: torch._fused_sgd_(
            values, grads, first, lr=1e-3, weight_decay=0.0, maximize=False, **sgd
        )
    if case.operation == "Adagrad":
        adagrad = {"lr_decay": 0.0, "eps": 1e-10}
        return lambda: torch._fused_adagrad_(
            values, grads, first, steps, lr=1e-2, weight_decay=0.0, maximize=False, **adagrad
        )
    if case.operation == "Adadelta":  # It has no fused form.
        for value, grad in zip(values, grads, strict=True):
            value.grad = grad
        step: Call = torch.optim.Adadelta(values).step
        return step

    decoupled = case.operation == "AdamW"
    fused, decay = (torch._fused_adamw_, 1e-2) if decoupled else (torch._fused_adam_, 0.0)
    adam = {"lr": 1e-3, "beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False}
    return lambda: fused(
        values, grads, first, second, [], steps, weight_decay=decay, maximize=False, **adam
    )


def sparse_adam(height: int, width: int, count: int) -> Call:
    import torch

    table = torch.rand(height, width)
    grad = torch.rand(count, width) * 2 - 1
    batches = itertools.cycle(
        torch.sparse_coo_tensor(
            torch.randint(height, (1, count)), grad, table.shape, check_invariants=False
        )
        for _ in range(64)
    )
    optimizer = torch.optim.SparseAdam([table])

    def step() -> None:
        table.grad = next(batches)
        optimizer.step()

    return step
