"""The built-in parts for walks: what cells do, and what the microscope does to their tracks."""
