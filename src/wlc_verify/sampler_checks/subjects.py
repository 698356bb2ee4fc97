"""From whatever names a sampler to a subject that can be run."""

import copy
import inspect
import os
from pathlib import Path
from typing import Any

from wlc_verify.adapters import diffusers, k_diffusion, native
from wlc_verify.adapters.schedulers import is_scheduler
from wlc_verify.adapters.trial import Subject
from wlc_verify.errors import BadInput, suggestion
from wlc_verify.model.user_code import Allow, permitted
from wlc_verify.sampler_checks.case_tables import SamplerClaim
from wlc_verify.specs import load_spec

_STYLES = ("native", "k-diffusion", "diffusers")


def as_subject(sampler: Any, style: str | None, mu: float | None = None) -> Subject:
    if style is not None and style not in _STYLES:
        raise BadInput(f"style: there is no style {style!r}; {suggestion(style, _STYLES)}")
    if isinstance(sampler, str) and not _is_config(sampler):
        subject = copy.copy(as_subject(load_spec(sampler), style, mu))
        subject.name, subject.options_in_name = sampler, True
        return subject
    if isinstance(sampler, Subject):
        subject = sampler
    elif isinstance(sampler, str | os.PathLike) or is_scheduler(sampler):
        subject = diffusers(sampler, mu=mu)
    elif style == "k-diffusion" or (style is None and _takes_sigmas(sampler)):
        subject = k_diffusion(sampler)
    else:
        subject = native(sampler)
    if style not in (None, subject.style):
        raise BadInput(
            f"style: {subject.name} has the style {subject.style}, not {style}; leave the style out"
        )
    return subject


def allowed_subject(claim: SamplerClaim, allow: Allow, folder: Path) -> Any:
    """The sampler that a file in `folder` names. A scheduler's configuration is data, and needs no leave."""
    if claim.style == "diffusers" and _is_config(claim.sampler):
        beside = folder / Path(claim.sampler).name
        return beside if beside.exists() and not Path(claim.sampler).exists() else Path(claim.sampler)
    spec, sampler = permitted(claim.sampler, allow, "claim.sampler", folder)
    return spec if spec in ([allow] if isinstance(allow, str) else allow) else sampler


def _takes_sigmas(sampler: Any) -> bool:
    """k-diffusion's optional arguments would accept the native call, and then fail obscurely."""
    try:
        return list(inspect.signature(sampler).parameters)[2:3] == ["sigmas"]
    except (TypeError, ValueError):
        return False


def _is_config(name: str) -> bool:
    return name.lower().endswith(".json") or os.path.isdir(name)
