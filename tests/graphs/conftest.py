def pytest_addoption(parser):
    parser.addoption(
        "--seeds",
        default="300",
        metavar="[FIRST:]END",
        help="the random graphs to try, such as 5000, or 17:18 for one",
    )


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        bounds = metafunc.config.getoption("seeds").split(":")
        metafunc.parametrize("seed", range(*map(int, bounds)))
