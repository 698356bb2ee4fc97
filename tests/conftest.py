import os

from wlc_verify.process import LEAN_ENVIRONMENT

os.environ.update(LEAN_ENVIRONMENT)  # before NumPy loads

import hypothesis

pytest_plugins = ["pytester"]

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")
