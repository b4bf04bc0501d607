"""The suite. A case plays a scenario, and checks its trace; the monitors watch every trace too.

Nothing here imports the reference, or one bug would pass on both sides.
"""
