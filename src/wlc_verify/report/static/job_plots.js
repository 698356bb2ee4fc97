// The plots of check-sampler, assumptions, plan and rates.
