"""Many runs: find them, grade them in parallel, store the results, and reuse what has not changed."""
