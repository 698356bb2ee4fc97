"""A SPEC names a user's object: `file.py:name` or `package.module:name`."""

import hashlib
import importlib
import importlib.util
import inspect
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from wlc_verify.errors import BadInput, suggestion


def load_spec(spec: str, field: str = "SPEC") -> Any:
    """Import the object that `spec` names. This runs code, so `spec` must never come from a file."""
    source, _, name = spec.rpartition(":")
    if not source or not name:
        raise BadInput(f"{field}: write {spec!r} as file.py:name or package.module:name")
    module = load_module(source, field)
    if not hasattr(module, name):
        public = [known for known in vars(module) if not known.startswith("_")]
        raise BadInput(f"{field}: {source} defines no {name!r}; {suggestion(name, public)}")
    return getattr(module, name)


def load_module(source: str, field: str = "SPEC") -> ModuleType:
    is_file = source.endswith(".py")
    if is_file and not Path(source).is_file():
        raise BadInput(f"{field}: there is no file {source}; check the path")
    # As under `python file.py` or `python -m`, the user's code finds its neighbours.
    folder = str(Path(source).resolve().parent if is_file else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    try:
        return _run_file(Path(source).resolve()) if is_file else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        raise BadInput(
            f"{field}: importing {source} failed with {type(error).__name__}: {error}; "
            "mend that code or name another"
        ) from error


def _run_file(path: Path) -> ModuleType:
    name = f"{path.stem}_{hashlib.sha256(bytes(path) + path.read_bytes()).hexdigest()[:8]}"
    if name not in sys.modules:
        found = importlib.util.spec_from_file_location(name, path)
        assert found is not None
        assert found.loader is not None
        # Dataclasses look their module up while it is still running.
        sys.modules[name] = module = importlib.util.module_from_spec(found)
        try:
            found.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def spec_of(thing: object) -> str:
    """The SPEC that reaches a user's object, or a bare name where none does (a closure, say)."""
    module = inspect.getmodule(thing) or inspect.getmodule(type(thing))
    file = getattr(module, "__file__", None)
    names = [name for name, value in vars(module).items() if value is thing] if module else []
    if module is None or not names or file is None:
        return str(getattr(thing, "__name__", type(thing).__name__))
    nearby = Path(file).is_relative_to(Path.cwd())
    installed = "site-packages" in Path(file).parts or module.__name__.startswith("wlc_verify.")
    source = module.__name__ if installed else os.path.relpath(file) if nearby else file
    return f"{source}:{names[0]}"
