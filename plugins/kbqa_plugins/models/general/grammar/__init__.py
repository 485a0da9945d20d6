"""The typed grammar of plans: at each step, the actions that may come next."""
