"""16 to 64 dimensions, where two independent clouds could not measure W2."""

from wlc_verify import strategies

cases = strategies.cases(dims=(16, 64), separation=(0, 3))
