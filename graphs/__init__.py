"""The built-in graphs, one YAML file each."""
