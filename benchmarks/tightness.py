"""How tight each bound is on Gaussians: `python benchmarks/tightness.py [SPECTRUM.npy]`.

With a file of covariance eigenvalues, it also judges the Gaussian that has them.
"""

import sys

import numpy as np

import wlc_verify as wlc


def over_the_default_search():
    results = wlc.search(cases=2000, seed=0, jobs=1).to_dict()["results"]
    gaussians = [
        each for each in results if wlc.load_case(each["case"]).target.gaussian_variances is not None
    ]
    print(f"{len(gaussians)} Gaussians among {len(results)} cases; bound/W2:")
    for name in ("standard", "sharp", "factored"):
        ratios = [(each["bounds"][name]["total"] or np.inf) / each["w2"]["value"] for each in gaussians]
        verdicts = [
            check["verdict"] for each in gaussians for check in each["checks"] if check["name"] == name
        ]
        low, median, high = np.quantile(ratios, [0.1, 0.5, 0.9], method="nearest")
        holds = verdicts.count("holds") / len(verdicts)
        print(f"{name:9} median {median:.3g}, deciles {low:.3g} and {high:.3g}, holds on {holds:.0%}")


def on_a_spectrum(path):
    variances = np.maximum(np.load(path).astype(float), 1e-12)
    case = {
        "target": {"kind": "mixture", "means": [np.zeros(len(variances))], "covariance": variances},
        "schedule": {"kind": "vp-linear", "a": 19.9, "b": 0.1},
        "sampler": {"scheme": "euler", "T": 1.0, "steps": 249},
    }
    print(wlc.check(case).story())


if __name__ == "__main__":
    over_the_default_search()
    for path in sys.argv[1:]:
        on_a_spectrum(path)
