"""GNN Explorer: what a graph neural network can and cannot tell apart, and why."""
