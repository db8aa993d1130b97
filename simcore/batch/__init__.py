"""Many runs: scenarios times values times strokes, a row each."""
