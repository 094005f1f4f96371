"""`python -m bench.cluster`: what the cluster costs, in the CPU of all its parts together."""
