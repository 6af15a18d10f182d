"""A sighting that has been weighed."""

from msgspec import Struct

from milepost.evidence.sighting import Sighting
from milepost.verdicts.model import Features, log_odds


class Candidate(Struct, frozen=True):
    sighting: Sighting
    model: str
    features: Features
    odds: float
    """The log odds that this place shows the milestone, as that quantity for that entity."""
    rival: Sighting | None = None
    """Another value nearby whose label fits the key better."""

    @property
    def step(self) -> int:
        return self.sighting.passage.step


def weigh(sighting: Sighting, model: str, features: Features) -> Candidate:
    return Candidate(sighting, model, features, log_odds(model, features))
