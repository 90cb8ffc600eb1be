"""What a fitted model predicts."""
