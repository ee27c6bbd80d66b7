"""Paths through a graph of imports."""

from collections.abc import Iterable, Mapping


def shortest_chains(imports: Mapping[str, Iterable[str]], start: str) -> dict[str, list[str]]:
    """For all that `start` imports, directly or not, the shortest chain of imports to it."""
    chains: dict[str, list[str]] = {}
    queue = [[start]]
    for chain in queue:
        for name in imports[chain[-1]]:
            if name not in chains:
                chains[name] = [*chain, name]
                queue.append(chains[name])
    return chains
