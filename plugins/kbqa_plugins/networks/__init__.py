"""What components that train a network share: the loop, the optimiser and small layers."""
