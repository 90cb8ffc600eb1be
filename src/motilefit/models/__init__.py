"""The simulators, and how they are imaged."""
