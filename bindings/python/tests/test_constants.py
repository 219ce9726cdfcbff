from lanemath import _native


def test_a_names_position_is_its_constant():
    for prefix, names in (
        ("", _native.DTYPES),
        ("", _native.ACTIVATIONS),
        ("", _native.ALGORITHMS),
        ("PRECISION_", _native.PRECISIONS),
    ):
        values = [getattr(_native, prefix + name.upper()) for name in names]
        assert values == list(range(len(names)))
