"""Training on a Dask cluster: each worker keeps some subgames, and the solving process keeps the trunk."""
