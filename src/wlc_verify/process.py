"""Settings for the processes that are ours: the command line and its workers, never a user's program."""

# The arrays are too small for BLAS threads to pay, and POT would import every array library it finds.
LEAN_ENVIRONMENT = dict.fromkeys(
    [
        *(f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL")),
        "VECLIB_MAXIMUM_THREADS",
        *(f"POT_BACKEND_DISABLE_{library}" for library in ("PYTORCH", "JAX", "CUPY", "TENSORFLOW")),
    ],
    "1",
)
