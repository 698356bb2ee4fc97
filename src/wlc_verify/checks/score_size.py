"""𝓔 for a user's score model, which is known only once the sampler has run."""

from wlc_verify.model.case import Case


def with_score_size(case: Case) -> Case:
    return case
