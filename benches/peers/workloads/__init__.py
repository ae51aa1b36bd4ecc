"""Each module gives `WORKLOADS`: seeded inputs, the peers, and a test of agreement."""
