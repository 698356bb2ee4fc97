"""Several modes in two or more dimensions, where no exact route applies and W2 comes from paired clouds."""

from wlc_verify import strategies

cases = strategies.cases(dims=(2, 8), modes=(2, 4))
