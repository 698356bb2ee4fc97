"""How a user's live target gets a name that a saved case can find it by, and keeps its estimates."""

import hashlib
import inspect
import json
from dataclasses import replace
from typing import Any

import numpy as np

from wlc_verify.model.targets.custom import Custom
from wlc_verify.results import strict_json
from wlc_verify.specs import spec_of

_REMEMBERED = 64
_known: dict[tuple[object, ...], Custom] = {}


def wrap(user: object) -> Custom:
    """By its own SPEC; failing that by its class's, with its arguments; failing that by a fingerprint."""
    target = Custom(spec=spec_of(user), source=user)
    if ":" in target.spec:
        return remembered(target)
    if (parameters := _arguments(target)) is not None:
        return remembered(replace(target, spec=spec_of(type(user)), parameters=parameters or None))
    return remembered(replace(target, fingerprint=_fingerprint(target)))


def remembered(target: Custom) -> Custom:
    """The same target from an earlier case, unless the user has changed the object since."""
    key = (id(target.source), target.spec, repr(target.parameters), _fingerprint(target))
    _known[key] = _known.pop(key, target)
    if len(_known) > _REMEMBERED:
        del _known[next(iter(_known))]
    return _known[key]


def _arguments(target: Custom) -> dict[str, Any] | None:
    """Plain arguments from which the target's class makes the same target again, if there are such."""
    cls = type(target.user)
    try:
        named = {name: getattr(target.user, name) for name in inspect.signature(cls).parameters}
        text = json.dumps(strict_json(named))
        rebuilt = Custom(spec=spec_of(cls), parameters=json.loads(text), source=cls)
        is_same = ":" in rebuilt.spec and _fingerprint(rebuilt) == _fingerprint(target)
    except (AttributeError, TypeError, ValueError):
        return None
    return rebuilt.parameters if is_same and "null" not in text else None  # TOML has no null


def _fingerprint(target: Custom) -> str:
    offsets = np.random.default_rng(0).standard_normal((8, target.dim)) * np.geomspace(0.1, 10, 8)[:, None]
    scores = target.score(target.own_mean + target.spread * offsets)
    state = repr((target.variance, target.stated, target.own_mean.tolist())).encode() + scores.tobytes()
    return hashlib.sha256(state).hexdigest()[:12]
