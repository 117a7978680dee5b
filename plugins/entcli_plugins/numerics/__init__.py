"""The mathematics that commands share."""
