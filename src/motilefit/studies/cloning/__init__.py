"""The maximum likelihood estimate, by ABC data cloning."""
