"""Milepost grades how an AI agent worked: which milestones a run reached, when, and where it broke."""
