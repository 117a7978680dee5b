"""What the mixer listens to. Each predicts a symbol from earlier symbols only."""
