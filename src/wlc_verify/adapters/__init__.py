"""Other people's samplers, in a form that `check_sampler` can run. torch is imported only on use."""

from wlc_verify.adapters.functions import k_diffusion, native
from wlc_verify.adapters.schedulers import diffusers

__all__ = ["diffusers", "k_diffusion", "native"]
