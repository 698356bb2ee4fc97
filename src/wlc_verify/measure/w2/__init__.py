"""W2 between a sampler's law and its target, by the most exact route that applies."""

from collections.abc import Callable, Iterator

from wlc_verify.errors import BadInput, suggestion
from wlc_verify.flow.score_errors import is_affine
from wlc_verify.measure.w2.bures import bures_route
from wlc_verify.measure.w2.interval import Measurement
from wlc_verify.measure.w2.paired import paired_route
from wlc_verify.measure.w2.product import gaussian_route, is_coordinatewise, product_route
from wlc_verify.measure.w2.quantile import quantile_route
from wlc_verify.model.case import Case

# Each yields ever finer measurements, until it reaches its cap.
Route = Callable[[Case], Iterator[Measurement]]


def measurements(case: Case, method: str | None = None) -> Iterator[Measurement]:
    routes: dict[str, Route] = {}
    if case.target.gaussian_variances is not None and is_affine(case):
        routes["bures"] = bures_route
    if case.target.dim == 1:
        routes["quantile"] = quantile_route
    if is_coordinatewise(case):
        cheapest = product_route if method or case.target.gaussian_variances is None else gaussian_route
        routes["product"] = cheapest
    routes["paired"] = paired_route
    if method is not None and method not in routes:
        raise BadInput(f"method: {method!r} does not apply to this case; {suggestion(method, routes)}")
    return routes[method or next(iter(routes))](case)
