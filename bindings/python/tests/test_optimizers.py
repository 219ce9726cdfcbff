import copy
import signal

import numpy as np
import pytest
from support import (
    FORMS,
    NOT_REAL,
    WRITABLE_LAYOUTS,
    assert_close,
    assert_same,
    each,
    random,
    read_only,
)

from lanemath import SGD, Adadelta, Adagrad, Adam, AdamW, _native

W, G = random(4, 3), random(4, 3, seed=1)


def sgd(w, g, state, step):
    g = g + 0.1 * w
    state[0] = 0.8 * state[0] + 0.7 * g if step > 1 else g
    return w - 0.05 * state[0]


def nesterov(w, g, state, _step):
    state[0] = 0.8 * state[0] + g
    return w - 0.05 * (g + 0.8 * state[0])


def adagrad(w, g, state, step, start=0):
    g = g + 0.1 * w
    state[0] += g**2 + (start if step == 1 else 0)
    return w - 0.05 / (1 + (step - 1) * 0.2) * g / (np.sqrt(state[0]) + 0.01)


def adadelta(w, g, state, _step):
    g = g + 0.1 * w
    state[0] = 0.7 * state[0] + 0.3 * g**2
    delta = np.sqrt((state[1] + 0.01) / (state[0] + 0.01)) * g
    state[1] = 0.7 * state[1] + 0.3 * delta**2
    return w - 0.05 * delta


def adam(w, g, state, step, decay=0.1):
    g = g + decay * w
    state[:2] = 0.6 * state[0] + 0.4 * g, 0.8 * state[1] + 0.2 * g**2
    return w - 0.05 * state[0] / (1 - 0.6**step) / (np.sqrt(state[1] / (1 - 0.8**step)) + 0.01)


def amsgrad_uphill(w, g, state, step):
    g = -g + 0.1 * w
    state[:2] = 0.6 * state[0] + 0.4 * g, 0.8 * state[1] + 0.2 * g**2
    state[2] = np.maximum(state[2], state[1])
    return w - 0.05 * state[0] / (1 - 0.6**step) / (np.sqrt(state[2] / (1 - 0.8**step)) + 0.01)


def adamw(w, g, state, step):
    return adam(w * (1 - 0.05 * 0.1), g, state, step, decay=0)


@pytest.mark.parametrize(
    ("kind", "options", "rule"),
    [
        (SGD, {}, lambda w, g, *_: w - 0.05 * g),
        (SGD, {"momentum": 0.8, "dampening": 0.3, "weight_decay": 0.1}, sgd),
        (SGD, {"momentum": 0.8, "nesterov": True}, nesterov),
        (Adagrad, {"lr_decay": 0.2, "eps": 0.01, "weight_decay": 0.1}, adagrad),
        (Adadelta, {"rho": 0.7, "eps": 0.01, "weight_decay": 0.1}, adadelta),
        (Adam, {"betas": (0.6, 0.8), "eps": 0.01, "weight_decay": 0.1}, adam),
        (AdamW, {"betas": (0.6, 0.8), "eps": 0.01, "weight_decay": 0.1}, adamw),
        (SGD, {"maximize": True}, lambda w, g, *_: w + 0.05 * g),
        (
            Adagrad,
            {"lr_decay": 0.2, "eps": 0.01, "weight_decay": 0.1, "initial_accumulator_value": 0.5},
            lambda *arguments: adagrad(*arguments, start=0.5),
        ),
        (
            Adam,
            {
                "betas": (0.6, 0.8),
                "eps": 0.01,
                "weight_decay": 0.1,
                "amsgrad": True,
                "maximize": True,
            },
            amsgrad_uphill,
        ),
    ],
)
def test_follows_its_rule(kind, options, rule):
    params = [random(4, 3), random(9, dtype=np.float64), random(), random(0), random(33)]
    want = [param.astype(float) for param in params]
    states = [np.zeros((3, *param.shape)) for param in params]
    steps = [0] * len(params)
    optimizer = kind(iter(params), lr=0.05, **options)
    for seed in range(1, 6):
        grads = [random(*param.shape, seed=seed) for param in params]
        grads[-1] = None if seed % 2 else grads[-1]
        optimizer.step(grads)
        for i, grad in enumerate(grads):
            if grad is not None:
                steps[i] += 1
                want[i] = rule(want[i], grad, states[i], steps[i])
            assert_close(params[i], want[i])


@pytest.mark.parametrize("kind", [SGD, Adagrad, Adadelta, Adam, AdamW])
def test_the_defaults_are_the_librarys(kind):
    options = kind([W.copy()])._native_options
    defaults = _native.OptimizerOptions(options.struct_size)
    _native.optimizer_defaults(_native.ALGORITHMS.index(kind.__name__.lower()), defaults)
    assert bytes(options) == bytes(defaults)


def test_the_learning_rate_can_change():
    w = np.zeros(1)
    optimizer = SGD([w], lr=1)
    optimizer.lr /= 4
    with pytest.raises(ValueError, match="lr is -1"):
        optimizer.lr = -1
    optimizer.step([[1]])
    assert (w[0], optimizer.lr) == (-0.25, 0.25)


@each(FORMS)
def test_gradients_in_any_form(form):
    w = W.copy()
    SGD([w], lr=1).step([form(G)])
    assert_same(w, W - G)


def test_a_gradient_may_be_a_parameter():
    a, b = W.copy(), G.copy()
    SGD([a, b], lr=1).step([b, a])
    assert_same(a, W - G)
    assert_same(b, G - W)


@each(WRITABLE_LAYOUTS | {"read-only": read_only, "list": list, "half": np.float16})
def test_a_parameter_is_never_copied(form):
    with pytest.raises((TypeError, ValueError), match=r"params\[1\]"):
        Adam([G.copy(), form(W)])


def test_a_wrong_list_of_parameters():
    w = W.copy()
    with pytest.raises(TypeError, match="list of arrays"):
        Adam(w)
    with pytest.raises(ValueError, match="empty"):
        Adam([])
    with pytest.raises(ValueError, match="share memory"):
        Adam([w[1:], w[:2]])
    assert len(Adam([w[2:], w[:2]]).params) == 2


def test_a_refused_step_changes_nothing():
    a, b = W.copy(), W.astype(float)
    optimizer = Adam([a, b], lr=1)
    with pytest.raises(ValueError, match=r"grads\[1\].*\(3, 4\).*\(4, 3\)"):
        optimizer.step([G, G.T])
    with pytest.raises(ValueError, match="1 items; expected 2"):
        optimizer.step([G])
    for form in NOT_REAL.values():
        with pytest.raises(TypeError, match=r"grads\[1\]"):
            optimizer.step([G, form(G)])
    b.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        optimizer.step([G, G])
    optimizer.step([G, None])
    assert_close(a, W - np.sign(G))


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="this system has no interval timer")
@pytest.mark.parametrize("by_rows", [False, True])
def test_an_interrupted_step_is_whole_or_absent(by_rows):
    # Each step takes 1 from every value. The two types need a call each.
    params = [np.zeros((300, 100), dtype) for dtype in (np.float32, np.float64)[: 2 - by_rows]]
    grads = [np.ones_like(param) for param in params]
    optimizer = SGD(params, lr=1)

    def train_until_interrupted(seconds):
        signal.setitimer(signal.ITIMER_REAL, seconds)
        while True:
            optimizer.step_rows(range(300), *grads) if by_rows else optimizer.step(grads)

    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for attempt in range(100):
            with pytest.raises(KeyboardInterrupt):
                train_until_interrupted(1e-4 + 1e-5 * attempt)
            steps = optimizer.__getstate__()["steps"]
            assert [-param[-1, -1] for param in params] == steps == [steps[0]] * len(params)
    finally:
        signal.signal(signal.SIGALRM, previous)


def test_a_copy_goes_on_with_its_maxima():
    optimizer = AdamW([W.copy()], betas=(0.5, 0.5), amsgrad=True, maximize=True)
    optimizer.step([10 * G])
    optimizer.step([G])
    clone = copy.deepcopy(optimizer)
    for either in (optimizer, clone):
        either.step_rows([3, 0], G[:2], index=-1)
    assert_same(clone.params[0], optimizer.params[0])


def test_chosen_rows():
    table, chosen = W.copy(), W[[3, 1]]
    sparse, dense = Adam([np.zeros(2), table], lr=0.1), Adam([chosen], lr=0.1)
    for rows in ([3, 1, 3], np.array([3, 1, 3], ">u2"), [[3], [1], [3]]):
        sparse.step_rows(rows, G[:3].reshape(*np.shape(rows), 3), index=1)
        dense.step([[G[0] + G[2], G[1]]])
    assert_close(table[[3, 1]], chosen)
    assert_same(table[[0, 2]], W[[0, 2]])


def test_wrong_rows():
    table = W.copy()
    optimizer = SGD([table])
    for rows in ([0, 4], [0, -1]):
        with pytest.raises(ValueError, match=r"rows\[1\].*4 rows"):
            optimizer.step_rows(rows, G[:2])
    for rows in ([0.0, 1.0], [True, False]):
        with pytest.raises(TypeError, match="integers"):
            optimizer.step_rows(rows, G[:2])
    with pytest.raises(ValueError, match=r"\(4, 3\).*\(2, 3\)"):
        optimizer.step_rows([0, 1], G)
    optimizer.step_rows([], G[:0])
    assert_same(table, W)
