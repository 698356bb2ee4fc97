"""The families' strategies keep to their limits, reach what they should, and shrink."""

from collections import Counter

import pytest
from every_family import KINDS
from hypothesis import HealthCheck, Phase, find, given, seed, settings
from hypothesis.errors import InvalidArgument

from wlc_verify import strategies

QUIET = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}


def drawn(strategy, count):
    found = []

    @seed(0)
    @settings(max_examples=count, phases=[Phase.generate], **QUIET)
    @given(strategy)
    def collect(target):
        found.append(target)

    collect()
    return found


def simplest(strategy, condition):
    return find(strategy, condition, settings=settings(derandomize=True, max_examples=500, **QUIET))


@pytest.mark.parametrize("kind", KINDS[1:])
@pytest.mark.parametrize(
    "limits",
    [
        {"dims": (1, 3), "modes": (1, 2), "separation": (1, 2)},
        {"alpha0": (3, 3)},
        {"alpha0": (1e-9, 1e-8)},
        {"M0": (500, 600)},
        {"M0": (1, 3), "L0": (2, 2.5)},
        {"L0": (1e6, float("inf")), "separation": (2, 30)},
    ],
)
def test_targets_keep_to_their_limits(kind, limits):
    for target in drawn(strategies.targets(families=[kind], **limits), 25):
        alpha0, M0, L0, _ = target.constants
        found = {"alpha0": alpha0, "M0": M0, "L0": L0, "separation": M0 / alpha0}
        found |= {"dims": target.dim, "modes": target.modes}
        assert target.kind == kind
        for name, (low, high) in limits.items():
            assert low * (1 - 1e-12) <= found[name] <= high * (1 + 1e-12)


@pytest.mark.parametrize(
    ("limits", "kinds"),
    [
        ({}, KINDS),
        ({"dims": (2, 64)}, ("mixture", "product")),
        ({"dims": (1, 1), "modes": (2, 2)}, ("mixture", "ripple", "unequal-mixture")),
        ({"M0": (0, 0)}, ("mixture",)),
    ],
)
def test_a_family_that_cannot_meet_the_limits_is_left_out(limits, kinds):
    assert {target.kind for target in drawn(strategies.targets(**limits), 300)} == set(kinds)


def test_most_default_targets_are_mixtures():
    kinds = Counter(target.kind for target in drawn(strategies.targets(), 400))
    assert 0.45 < kinds["mixture"] / 400 < 0.8


def test_products_reach_rotations_and_every_kind_of_factor():
    products = drawn(strategies.products(), 100)
    assert {factor.kind for product in products for factor in product.factors} == set(KINDS) - {"product"}
    assert {product.rotation is None for product in products} == {True, False}


def test_targets_shrink_to_the_plain_mixture():
    target = simplest(strategies.targets(), lambda target: target.constants.alpha0 < target.constants.M0)
    assert (target.kind, target.dim, target.modes) == ("mixture", 1, 2)


def test_each_family_shrinks_to_round_numbers():
    uniform, ripple = (simplest(s(), lambda _: True) for s in (strategies.uniforms, strategies.ripples))
    assert (uniform.low, uniform.high, uniform.bandwidth) == (-1, 1, 1)
    assert (ripple.alpha, ripple.epsilon, ripple.omega, ripple.centre) == (1, -1, 1, 0)
    product = simplest(strategies.products(), lambda _: True)
    assert [factor.means for factor in product.factors] == [((-1,), (1,)), ((0,),)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"families": ["riple"]}, "ripple"),
        ({"families": "ripple"}, "list of names"),
        ({"families": ["uniform"], "dims": (2, 3)}, "no uniform law"),
        ({"families": ["product"], "dims": (1, 1)}, "no product"),
        ({"dims": (3, 2)}, "low ≤ high"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InvalidArgument, match=message):
        strategies.targets(**options)
