"""Candidates -> verdicts: the answer, each milestone, and inference along dependencies."""

from milepost.verdicts.milestones import judge_milestones

__all__ = ["judge_milestones"]
