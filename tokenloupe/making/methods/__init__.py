"""The ways to propose tokens: one file a method."""
