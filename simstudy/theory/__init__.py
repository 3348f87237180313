"""Closed forms for oversampling before the split, and simulations of their models."""

from simstudy.theory.leak import replica_leak, replica_leak_eq1
from simstudy.theory.neighbour import NeighbourAccuracy, one_nn_accuracy
from simstudy.theory.simulation import Simulated, simulate_replica_leak, simulate_replica_leak_eq1

__all__ = [
    "NeighbourAccuracy",
    "Simulated",
    "one_nn_accuracy",
    "replica_leak",
    "replica_leak_eq1",
    "simulate_replica_leak",
    "simulate_replica_leak_eq1",
]
