"""What is done with results: the policy, known failures, diffs and merges."""
