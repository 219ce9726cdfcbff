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
        *,
        maximize: bool = False,
    ) -> None:
        options = {"momentum": momentum, "dampening": dampening, "nesterov": bool(nesterov)}
        states = 1 if momentum else 0
        super().__init__(params, "sgd", states, **_common(lr, weight_decay, maximize), **options)


@public
class Adagrad(Optimizer):
    """As `torch.optim.Adagrad`."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-2,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
        *,
        maximize: bool = False,
    ) -> None:
        options = {
            "lr_decay": lr_decay,
            "initial_accumulator_value": initial_accumulator_value,
            "eps": eps,
        }
        super().__init__(params, "adagrad", 1, **_common(lr, weight_decay, maximize), **options)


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
        *,
        maximize: bool = False,
    ) -> None:
        options = {"rho": rho, "eps": eps}
        super().__init__(params, "adadelta", 2, **_common(lr, weight_decay, maximize), **options)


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
        amsgrad: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        options = _adam_options(betas, eps, amsgrad)
        super().__init__(params, "adam", 2, **_common(lr, weight_decay, maximize), **options)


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
        amsgrad: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        options = _adam_options(betas, eps, amsgrad)
        super().__init__(params, "adamw", 2, **_common(lr, weight_decay, maximize), **options)


def _common(lr: float, weight_decay: float, maximize: bool) -> dict[str, float]:
    return {"lr": lr, "weight_decay": weight_decay, "maximize": bool(maximize)}


def _adam_options(betas: tuple[float, float], eps: float, amsgrad: bool) -> dict[str, float]:
    beta1, beta2 = betas
    return {"beta1": beta1, "beta2": beta2, "eps": eps, "amsgrad": bool(amsgrad)}
