"""Low-rank adapters that teach the embedder and the judge to match claims."""
