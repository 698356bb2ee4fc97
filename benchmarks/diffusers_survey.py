"""Every scheduler of diffusers, and the common options of the deterministic ones: docs/diffusers.md's tables.

python benchmarks/diffusers_survey.py [--messages] [PART OF A NAME]...
"""

import sys
import time

import diffusers

import wlc_verify as wlc

SD = {"beta_start": 0.00085, "beta_end": 0.012, "beta_schedule": "scaled_linear"}
KARRAS, V = {"use_karras_sigmas": True}, {"prediction_type": "v_prediction"}
LEADING, TRAILING = {"timestep_spacing": "leading", "steps_offset": 1}, {"timestep_spacing": "trailing"}
FLOW = {"use_flow_sigmas": True, "prediction_type": "flow_prediction", "flow_shift": 3.0}
UNCLIPPED = {"clip_sample": False}

# The order to claim, and the options. Every scheduler is also run as it comes, with no claim unless listed.
OPTIONS = {
    "DDIM": [
        (1, {}),
        (1, UNCLIPPED | TRAILING),
        (1, SD | UNCLIPPED | TRAILING),
        (1, UNCLIPPED | {"timestep_spacing": "linspace"}),
        (1, SD | UNCLIPPED | LEADING | {"set_alpha_to_one": False}),
    ],
    "DDIMParallel": [(1, {})],
    "CogVideoXDDIM": [(1, V)],
    "PNDM": [(2, {}), (2, V), (2, SD | LEADING | {"skip_prk_steps": True})],
    "EulerDiscrete": [
        (1, {}),
        (1, KARRAS),
        (1, {"use_exponential_sigmas": True}),
        (1, {"use_beta_sigmas": True}),
        (1, SD | LEADING),
        (1, SD | TRAILING | V | {"rescale_betas_zero_snr": True}),
        (1, {"final_sigmas_type": "sigma_min"}),
        (1, {"interpolation_type": "log_linear"}),
        (1, SD | V | KARRAS | {"timestep_type": "continuous", "sigma_min": 0.002, "sigma_max": 700.0}),
    ],
    "HeunDiscrete": [(2, {}), (2, KARRAS), (2, TRAILING)],
    "KDPM2Discrete": [(2, {}), (2, KARRAS)],
    "LMSDiscrete": [(4, {}), (4, KARRAS)],
    "DEISMultistep": [(2, {}), (3, {"solver_order": 3}), (2, KARRAS)],
    "DPMSolverMultistep": [
        (2, {}),
        (1, {"solver_order": 1}),
        (3, {"solver_order": 3}),
        (2, {"solver_type": "heun"}),
        (2, SD | KARRAS),
        (2, SD | LEADING),
        (2, TRAILING),
        (2, {"use_lu_lambdas": True}),
        (2, {"thresholding": True}),
        (2, {"algorithm_type": "dpmsolver", "final_sigmas_type": "sigma_min"}),
        (2, {"beta_schedule": "squaredcos_cap_v2", "lambda_min_clipped": -5.1}),
        (2, FLOW),
    ],
    "DPMSolverSinglestep": [(2, {}), (1, {"solver_order": 1}), (3, {"solver_order": 3}), (2, KARRAS)],
    "UniPCMultistep": [
        (3, {}),
        (4, {"solver_order": 3}),
        (3, {"solver_type": "bh1"}),
        (3, KARRAS),
        (3, FLOW),
    ],
    "EDMEuler": [(1, {}), (1, {"sigma_schedule": "exponential"})],
    "EDMDPMSolverMultistep": [(2, {}), (3, {"solver_order": 3})],
    "FlowMatchEulerDiscrete": [
        (1, {}),
        (1, {"shift": 3.0}),
        (1, {"use_dynamic_shifting": True}),
        (1, {"use_dynamic_shifting": True, "shift_terminal": 0.1}),
        (1, {"invert_sigmas": True}),
        (1, KARRAS),
    ],
    "FlowMatchHeunDiscrete": [(2, {}), (2, {"shift": 3.0})],
}


def label(options: dict[str, object]) -> str:
    is_sd = SD.items() <= options.items()
    rest = [f"`{key}={entry}`" for key, entry in options.items() if not (is_sd and key in SD)]
    return ", ".join(["SD betas"] * is_sd + rest) or "default"


def main(parts: list[str], messages: bool) -> None:
    classes = [name for name in dir(diffusers) if name.endswith("Scheduler") and not name.startswith("Flax")]
    names = dict.fromkeys([*OPTIONS, *(name.removesuffix("Scheduler") for name in classes)])
    refused = []
    print("| scheduler | options | order claimed | observed | fails | CPU s |")
    print("|---|---|---|---|---|---|")
    for name in (name for name in names if not parts or any(part in name for part in parts)):
        for order, options in OPTIONS.get(name, [(None, {})]):
            try:
                scheduler = getattr(diffusers, f"{name}Scheduler")(**options)
            except (TypeError, ImportError, AttributeError) as error:
                refused.append(f"{name}: not built: {' '.join(str(error).split())[:90]}")
                continue
            started = time.process_time()
            try:
                result = wlc.check_sampler(scheduler, order=order)
            except wlc.BadInput as error:
                refused.append(f"{name}: {error}")
                continue
            seconds = time.process_time() - started
            fails = [
                f"`{found['mark']}`" + " (raises)" * bool(found["traceback"])
                for found in result.counterexamples
            ]
            fails = fails or [
                f"{check.name} undecided" for check in result.checks if check.verdict != "holds"
            ]
            observed = "" if result.observed_order is None else f"{result.observed_order:.1f}"
            cells = name, label(options), order or "", observed, ", ".join(fails) or "none", f"{seconds:.0f}"
            print(f"| {' | '.join(map(str, cells))} |", flush=True)
            for check in result.checks if messages else ():
                if check.verdict != "holds":
                    print(f"    {check.name}: {check.message}")
    print("", *refused, f"\ndiffusers {diffusers.__version__}", sep="\n")


if __name__ == "__main__":
    main([word for word in sys.argv[1:] if word != "--messages"], "--messages" in sys.argv)
