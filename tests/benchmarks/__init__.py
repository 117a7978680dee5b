"""entcli beside its peers: `python -m tests.benchmarks [WORD ...]`."""
