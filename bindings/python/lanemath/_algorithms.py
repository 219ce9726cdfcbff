"""The optimizers, with the arguments and defaults of `torch.optim`."""

from ._optimizer import Optimizer, Params
from ._pickling import public


@public
class SGD(Optimizer):
    """Stochastic gradient descent, as `torch.optim.SGD`."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
    ) -> None:
        options = {"momentum": momentum, "dampening": dampening, "nesterov": bool(nesterov)}
        states = 1 if momentum else 0
        super().__init__(params, "sgd", states, lr=lr, weight_decay=weight_decay, **options)


@public
class Adagrad(Optimizer):
    """As `torch.optim.Adagrad`."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-2,
        lr_decay: float = 0,
        weight_decay: float = 0,
        *,
        eps: float = 1e-10,
    ) -> None:
        super().__init__(
            params, "adagrad", 1, lr=lr, lr_decay=lr_decay, weight_decay=weight_decay, eps=eps
        )


@public
class Adadelta(Optimizer):
    """As `torch.optim.Adadelta`."""

    def __init__(
        self,
        params: Params,
        lr: float = 1,
        rho: float = 0.9,
        eps: float = 1e-6,
        weight_decay: float = 0,
    ) -> None:
        super().__init__(params, "adadelta", 2, lr=lr, rho=rho, eps=eps, weight_decay=weight_decay)


@public
class Adam(Optimizer):
    """As `torch.optim.Adam`."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
    ) -> None:
        super().__init__(params, "adam", 2, **_adam_options(lr, betas, eps, weight_decay))


@public
class AdamW(Optimizer):
    """Adam with decoupled weight decay, as `torch.optim.AdamW`."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
    ) -> None:
        super().__init__(params, "adamw", 2, **_adam_options(lr, betas, eps, weight_decay))


def _adam_options(
    lr: float, betas: tuple[float, float], eps: float, weight_decay: float
) -> dict[str, float]:
    beta1, beta2 = betas
    return {"lr": lr, "beta1": beta1, "beta2": beta2, "eps": eps, "weight_decay": weight_decay}
