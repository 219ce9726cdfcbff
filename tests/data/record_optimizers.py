"""Records where torch.optim takes 19 values in 100 steps, for tests/checked/optimizer_torch.cpp.

    python tests/data/record_optimizers.py > tests/data/optimizers.txt

A case is five lines: the algorithm with the arguments that differ from its defaults, and then its
values and its three arrays of state (zeros where it has none), all computed in double.
"""

import torch

SIZE = 19
STEPS = 100

STATE = {
    "SGD": ["momentum_buffer"],
    "Adagrad": ["sum"],
    "Adadelta": ["square_avg", "acc_delta"],
    "Adam": ["exp_avg", "exp_avg_sq", "max_exp_avg_sq"],
    "AdamW": ["exp_avg", "exp_avg_sq", "max_exp_avg_sq"],
}

CASES: list[tuple[str, dict[str, float]]] = [
    *((algorithm, {}) for algorithm in STATE),
    ("SGD", {"lr": 0.05, "weight_decay": 0.1}),
    ("SGD", {"lr": 0.02, "momentum": 0.9, "dampening": 0.3, "weight_decay": 0.01}),
    ("SGD", {"lr": 0.02, "momentum": 0.8, "nesterov": 1, "weight_decay": 0.05}),
    ("Adagrad", {"lr": 0.1, "lr_decay": 0.02, "weight_decay": 0.03, "eps": 1e-3}),
    ("Adadelta", {"lr": 0.5, "rho": 0.95, "weight_decay": 0.02, "eps": 1e-4}),
    ("Adam", {"lr": 0.01, "beta1": 0.8, "beta2": 0.95, "weight_decay": 0.1, "eps": 1e-3}),
    ("AdamW", {"lr": 0.02, "beta1": 0.5, "beta2": 0.99, "weight_decay": 0.2, "eps": 1e-5}),
    ("SGD", {"lr": 0.02, "momentum": 0.8, "weight_decay": 0.05, "maximize": 1}),
    ("Adagrad", {"initial_accumulator_value": 0.01, "weight_decay": 0.03, "maximize": 1}),
    ("Adadelta", {"weight_decay": 0.02, "maximize": 1}),
    ("Adam", {"beta1": 0.9, "beta2": 0.8, "weight_decay": 0.1, "amsgrad": 1}),
    ("AdamW", {"beta1": 0.9, "beta2": 0.9, "amsgrad": 1, "maximize": 1}),
]


def pattern(step: int) -> torch.Tensor:
    """The first values at step 0, then the gradients: exact in float, and of seven magnitudes."""
    values = [((37 * i + 11 * step * step) % 101 - 40) / 64 / 16 ** (i % 7) for i in range(SIZE)]
    return torch.tensor(values, dtype=torch.float64)


def train(algorithm: str, options: dict[str, float]) -> list[torch.Tensor]:
    arguments: dict[str, object] = dict(options)
    if "beta1" in arguments:
        arguments["betas"] = (arguments.pop("beta1"), arguments.pop("beta2"))
    values = pattern(0)
    optimizer = getattr(torch.optim, algorithm)([values], **arguments)
    for step in range(1, STEPS + 1):
        values.grad = pattern(step)
        optimizer.step()
    state = optimizer.state[values]
    arrays = [values, *(state[name] for name in STATE[algorithm] if name in state)]
    return arrays + [torch.zeros(SIZE)] * (4 - len(arrays))


def main() -> None:
    print(f"Recorded from PyTorch {torch.__version__} by record_optimizers.py")
    for algorithm, options in CASES:
        print(algorithm, *(f"{name} {value}" for name, value in options.items()))
        for array in train(algorithm, options):
            print(*(f"{value:.15g}" for value in array.tolist()))


if __name__ == "__main__":
    main()
