"""A port on disk and as a process: its port.toml, its build, and its adapter."""
