"""`cove --plugin`: the only way that the command line runs a user's Python."""

import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from covegraph.errors import InputError
from covegraph.files import user_path


def load_plugin(name: str) -> None:
    if name.endswith(".py"):
        _run_file(user_path(name))
    elif not all(part.isidentifier() for part in name.split(".")):
        raise InputError(f"'{name}' is no plugin. Give a .py file or a module's name.")
    else:
        try:
            import_module(name)
        except ModuleNotFoundError as error:
            raise InputError(f"Plugin {name}: {error}. Install it, or give a .py file.") from None


def _run_file(path: Path) -> None:
    spec = spec_from_file_location(f"cove_plugin_{path.stem}", path)
    if not (path.is_file() and spec and spec.loader):
        raise InputError(f"No plugin file {path}. Check the path.")
    sys.modules[spec.name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
