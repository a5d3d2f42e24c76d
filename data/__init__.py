"""The synthetic demo, and the seeded program that draws it: `python -m data.draw`."""
