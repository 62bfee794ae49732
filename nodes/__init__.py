"""The built-in node kinds, one to a file. Importing a module registers what it defines."""

from importlib import import_module
from pkgutil import iter_modules

for module in iter_modules(__path__):
    import_module(f".{module.name}", __name__)
