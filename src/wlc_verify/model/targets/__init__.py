"""The distributions that a sampler is asked to reach. A new family is one class, listed here."""

from wlc_verify.model.targets.custom import Custom
from wlc_verify.model.targets.data import Data
from wlc_verify.model.targets.family import Family
from wlc_verify.model.targets.mixture import Mixture
from wlc_verify.model.targets.product import Product
from wlc_verify.model.targets.ripple import Ripple
from wlc_verify.model.targets.unequal import UnequalMixture
from wlc_verify.model.targets.uniform import Uniform

FAMILIES: dict[str, type[Family]] = {
    family.kind: family for family in (Mixture, Product, Uniform, Ripple, UnequalMixture, Data, Custom)
}
