"""A diffusers scheduler from the `scheduler_config.json` that is published with a model."""

from pathlib import Path
from typing import Any

from wlc_verify.errors import BadInput, suggestion
from wlc_verify.model.case_files import read_table

MAX_TIMESTEPS = 100_000


def load_scheduler(path: Path) -> Any:
    """Only a class of diffusers itself is built, so opening a file runs none of its author's code."""
    if path.is_dir():
        nested = path / "scheduler"
        path = (nested if nested.is_dir() else path) / "scheduler_config.json"
    config = read_table(path)
    name, length = config.get("_class_name"), config.get("num_train_timesteps", 1)
    if not isinstance(name, str) or not name.endswith("Scheduler"):
        raise BadInput(
            f"{path}: _class_name is {name!r}, which is no scheduler; give the model's "
            "scheduler/scheduler_config.json"
        )
    if not isinstance(length, int) or not 0 < length <= MAX_TIMESTEPS:
        raise BadInput(
            f"{path}: num_train_timesteps is {length!r}; write a whole number from 1 to {MAX_TIMESTEPS:,}"
        )
    try:
        import diffusers
    except ImportError as error:
        raise BadInput(
            f"{path}: {error}; install the extra with pip install 'wlc-verify[adapters]'"
        ) from None
    name = name.removeprefix("Flax")
    known = [
        known for known in dir(diffusers) if known.endswith("Scheduler") and not known.startswith("Flax")
    ]
    if name not in known:
        raise BadInput(
            f"{path}: _class_name: diffusers {diffusers.__version__} has no {name}; {suggestion(name, known)}"
        )
    try:
        return getattr(diffusers, name).from_config(config)
    except Exception as error:
        raise BadInput(f"{path}: diffusers cannot build a {name} from it; mend this: {error}") from None
