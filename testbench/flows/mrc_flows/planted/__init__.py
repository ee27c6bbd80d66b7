"""Bugs planted in copies of the RTL and of the model, to see the checks find them."""
