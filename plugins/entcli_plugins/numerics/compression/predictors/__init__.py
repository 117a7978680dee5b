"""The predictors, which feed the mixer. Each predicts a symbol from earlier symbols only."""
