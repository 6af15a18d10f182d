"""What many results say together: how far they agree with labels."""

from milepost.analysis.comparing import Agreement, agreement
from milepost.analysis.labelled import agree
from milepost.analysis.labels import Label, MilestoneLabel, read_labels

__all__ = ["Agreement", "Label", "MilestoneLabel", "agree", "agreement", "read_labels"]
