"""The data of project 3, and the pipelines whose code its learner does not see."""

from minidata.datasets.clinic.sealed import CAUSES, faulty, patient, patients, sound
from minidata.datasets.clinic.store import EXAMPLE, ROOM, Store, orders

__all__ = ["CAUSES", "EXAMPLE", "ROOM", "Store", "faulty", "orders", "patient", "patients", "sound"]
