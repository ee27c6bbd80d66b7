"""The tests of example_nic in pyuvm."""

import pyuvm
from adapter import ExampleAdapter
from mrc_dv.pyuvm import MrcNetworkTest, MrcVectorsTest, MrcWritesTest


@pyuvm.test()
class Vectors(MrcVectorsTest):
    adapter_type = ExampleAdapter


@pyuvm.test()
class Network(MrcNetworkTest):
    adapter_type = ExampleAdapter


@pyuvm.test()
class Writes(MrcWritesTest):
    adapter_type = ExampleAdapter
