"""The search for a proof. Nothing here is trusted: a proof counts once the kernel accepts it."""
