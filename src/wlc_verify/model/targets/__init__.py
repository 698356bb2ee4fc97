"""The distributions that a sampler is asked to reach. A new family is one class, listed here."""

from wlc_verify.model.targets.family import Family
from wlc_verify.model.targets.mixture import Mixture

FAMILIES: dict[str, type[Family]] = {family.kind: family for family in (Mixture,)}
