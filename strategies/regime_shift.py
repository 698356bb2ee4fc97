"""M0 close to α0, where the target turns from log-concave to not and the regime shift leaves t = 0."""

from wlc_verify import strategies

cases = strategies.cases(modes=(2, 4), separation=(0.8, 1.3))
